import pytest

from dtree_gui.samples import SAMPLES


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_each_sample_opens_on_a_tree(app, sample):
    app.open(sample.title)
    assert app.document.tree.leaf_count > 2
    assert app.document.verdict.sentence
    assert app.window.windowTitle().startswith(sample.title)
