import pandas as pd
import pytest

import engine


def test_a_table_does_not_change_with_its_frame():
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]})
    table = engine.Table.from_frame(frame)
    frame.loc[:, "x"] = 9.0
    assert table.column("x").values.tolist() == [1.5, 2.5]


def test_bins_periods_and_durations_keep_their_meaning():
    frame = pd.DataFrame(
        {
            "bin": pd.cut([1, 9], [0, 5, 10]),
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "wait": pd.to_timedelta([1, 2], "min"),
        }
    )
    table = engine.Table.from_frame(frame)
    assert table.column("bin").field.categories == ("(0, 5]", "(5, 10]")
    assert table.column("month").field.categories == ("2020-01", "2020-02")
    assert table.column("wait").values.tolist() == [60, 120]


def test_a_numbered_column_can_be_the_target():
    table = engine.Table.from_frame(pd.DataFrame([["a", "x"], ["b", "y"]]))
    assert [engine.grow(table, number).target.name for number in (0, 1)] == ["0", "1"]


def test_predicting_from_ambiguous_dates_asks_rather_than_blanks_them(tmp_path):
    days = pd.to_datetime(["2020-01-15", "2020-01-20", "2020-06-15", "2020-06-20"])
    tree = engine.grow(engine.Table.from_frame(pd.DataFrame({"day": days, "y": list("aabb")})))
    (tmp_path / "new.csv").write_text("day,z\n03/02/2020,p\n01/07/2020,q\n", "utf-8")
    with pytest.raises(engine.UserError, match="day"):
        tree.predict(engine.read_table(tmp_path / "new.csv"))


def test_a_frame_in_place_of_a_table_is_told_how_to_become_one():
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]})
    for call in (engine.grow, engine.grow(engine.Table.from_frame(frame)).predict):
        with pytest.raises(TypeError, match=r"not a DataFrame.*from_frame"):
            call(frame)


def test_predicting_from_a_column_of_misfits_warns():
    frame = pd.DataFrame({"x": list("uvuv"), "y": list("abab")})
    tree = engine.grow(engine.Table.from_frame(frame))
    with pytest.warns(UserWarning, match="Most values in “x” are unlike"):
        tree.predict(engine.Table.from_frame(frame.assign(x=list("upqp"))))
