"""What the colours mean, above the canvas."""

import html

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dtree_gui.canvas.lettering import Lettering
from dtree_gui.widgets import theme
from dtree_gui.widgets.painting import paint
from engine.drawing.colour_key import ColourKey
from engine.drawing.palette import class_colour
from engine.drawing.scene import Scene

MOST_LINES = 2
MOST_CLASSES_LISTED, LONGEST_NAME_LISTED = 40, 400.0


class Legend(QWidget):
    """Its tooltip lists the classes that its lines have no room for."""

    def __init__(self, text: Lettering) -> None:
        super().__init__()
        self._text = text
        self._scene: Scene | None = None
        self.setAccessibleName("Legend")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(MOST_LINES * text.note.line)

    def show_scene(self, scene: Scene | None) -> None:
        self._scene = scene
        classes = self._classes(scene) if scene else []
        self.setAccessibleDescription(", ".join(name for name, _ in classes))
        self.setToolTip(
            "<br>".join(
                f"<nobr><font color='{colour}'>■</font> {html.escape(name)}</nobr>"
                for name, colour in classes
            )
        )
        self.update()

    def _classes(self, scene: Scene) -> list[tuple[str, str]]:
        """Names and colours."""
        target, face = scene.tree.target, self._text.note
        return [
            (
                face.shortened(target.classes[code], LONGEST_NAME_LISTED),
                class_colour(code, target.orange_class),
            )
            for code in target.class_order[:MOST_CLASSES_LISTED]
        ]

    @property
    def key(self) -> ColourKey | None:
        if self._scene is None:
            return None
        return ColourKey(self._scene, self._text.note, theme.scheme(), self.width(), MOST_LINES)

    def paintEvent(self, event: QPaintEvent) -> None:
        if key := self.key:
            with QPainter(self) as painter:
                painter.translate(0, (self.height() - key.height) / 2)
                paint(painter, key.shapes)
