"""Colours and icons, for light and dark. Read them when painting: the scheme can change."""

from functools import cache
from importlib import resources

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from dtree_gui.state import preferences
from engine.drawing import palette as hues
from engine.drawing.palette import DARK, LIGHT, Scheme

APPEARANCES = {"": "As the &Desktop", "light": "&Light", "dark": "Dar&k"}
ICON_PIXELS, DISABLED_ALPHA = 72, 90


def scheme() -> Scheme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def class_colour(code: int, orange_class: int | None = None) -> QColor:
    return QColor(hues.class_colour(code, orange_class))


def mixed(ground: QColor | str, colour: QColor | str, amount: float) -> QColor:
    return QColor(hues.mixed(QColor(ground).name(), QColor(colour).name(), amount))


def swatch(colour: QColor) -> QIcon:
    """A square of a class's colour, to stand beside its name."""
    pixmap = QPixmap(10, 10)
    pixmap.fill(colour)
    return QIcon(pixmap)


def scaled_font(factor: float = 1.0, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


@cache
def icon(name: str) -> QIcon:
    """One of `resources/icons`. Their one grey shows on both grounds, so no scheme remakes them."""
    drawn = QIcon(str(resources.files("resources") / "icons" / f"{name}.svg")).pixmap(ICON_PIXELS)
    # Qt's own disabled look is brighter than that grey on a dark ground.
    made, faded = QIcon(drawn), drawn.copy()
    with QPainter(faded) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.fillRect(faded.rect(), QColor(0, 0, 0, DISABLED_ALPHA))
    made.addPixmap(faded, QIcon.Mode.Disabled)
    return made


def appearance() -> str:
    """A key of `APPEARANCES`."""
    chosen = str(preferences.settings().value("appearance", ""))
    return chosen if chosen in APPEARANCES else ""


def choose_appearance(chosen: str) -> None:
    preferences.settings().setValue("appearance", chosen)
    _take_appearance()


def start(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.styleHints().colorSchemeChanged.connect(_take_appearance)
    _take_appearance()


def _take_appearance() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    is_desktop_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = appearance() == "dark" or (not appearance() and is_desktop_dark)
    apply(app, DARK if is_dark else LIGHT)


def apply(app: QApplication, colours: Scheme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.card), QColor(colours.window))
    for roles, colour in [
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.Base,), colours.ground),
        ((role.AlternateBase,), colours.stripe),
        ((role.ToolTipBase,), colours.card),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.ground),
        ((role.Mid,), colours.line),
        ((role.BrightText,), colours.error),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText, role.PlaceholderText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, each, mixed(colours.window, colours.text, 0.4)
        )
    app.setPalette(palette)
    # Fusion draws outlines in a shade of the window's colour, which is lost on a dark ground.
    if colours is DARK:
        palette.setColor(role.Window, QColor(colours.edge))
    for kind in ("QCheckBox", "QListWidget", "QLineEdit", "QPlainTextEdit", "QMenu"):
        app.setPalette(palette, kind)  # type: ignore[arg-type]
