"""Columns that already have types: those of a DataFrame or of Arrow."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import number_texts, strings, to_numpy
from engine.data.column import Column, Untyped, is_whole, two_values
from engine.data.field import CLOCK_UNITS, Field, Kind
from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.typing.column_typer import ColumnTyper
from engine.data.typing.conventions import Conventions
from engine.data.typing.table_typing import WORTH_TWO_THREADS
from engine.data.words import distinct_names
from engine.errors import UserError
from engine.messages import say
from engine.notices import Notice
from engine.progress import Progress
from engine.threads import in_parallel

if TYPE_CHECKING:
    import pandas as pd

_SPANS = "interval", "period"


def columns_of_frame(frame: Any, name: str) -> tuple[Column, ...]:
    """Only free text and words that identify are set aside: a frame's columns were chosen."""
    if 0 in frame.shape:
        raise UserError(f"{name} has no rows or no columns.")
    typer = ColumnTyper(Reading(), Conventions(), None, Progress())
    named = list(zip(distinct_names(map(str, frame)), (s for _, s in frame.items()), strict=True))
    threads = None if len(frame) > WORTH_TWO_THREADS else 1
    return tuple(in_parallel(lambda pair: _column_of(*pair, typer), named, threads))


def _column_of(title: str, series: Any, typer: ColumnTyper) -> Column:
    if series.dtype == object:
        series = series.infer_objects()
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    if series.dtype.kind in "fiu":
        return _number_column(title, series)
    # Arrow would give periods as ordinals, and can't decode the intervals of `pandas.cut`.
    if series.dtype.name == "category" and series.cat.categories.dtype.name.startswith(_SPANS):
        series = series.cat.rename_categories(str)
    elif series.dtype.name.startswith(_SPANS):
        series = series.map(str, na_action="ignore").astype("category")
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # objects of several types
        array = pa.array(series.map(str, na_action="ignore"), from_pandas=True)
    source = untyped_of(title, array)
    column = typer.column(replace(source, declared=source.declared or Kind.TEXT))
    stays_aside = column.doubt in (Aside.FREE_TEXT, Aside.IDENTIFIERS)
    return column if stays_aside else replace(column, doubt=None)


def frame_of(columns: Sequence[Column]) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and needed only here

    def series(column: Column) -> Any:
        field, values, blank = column.field, column.values, np.isnan(column.values)
        if field.kind is Kind.CATEGORY:
            codes = np.where(blank, -1, values).astype(np.int64)
            listing = [field.categories[code] for code in field.display_order()]
            found = pd.Categorical.from_codes(codes, pd.Index(field.categories))
            return found.reorder_categories(listing, ordered=field.ordered)
        if field.kind is Kind.TEXT:
            return column.written().to_pandas().mask(blank)
        if field.kind is Kind.DATE:
            return values.astype("datetime64[s]")
        return pd.to_timedelta(values, unit="s") if field.unit in CLOCK_UNITS else values

    return pd.DataFrame({column.name: series(column) for column in columns})


def _number_column(name: str, series: Any) -> Column:
    if series.dtype == np.float64:
        values = series.to_numpy(copy=True)  # the frame may be changed afterwards
    else:
        values = series.to_numpy(np.float64, na_value=np.nan)
    notices: tuple[Notice, ...] = ()
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        message = say("table.infinite_values", count=infinite.sum(), name=name)
        notices = (Notice(message, urgent=True),)
    field = Field(name, Kind.NUMBER, two_values=two_values(values), is_whole=is_whole(values))
    return Column(field, values, notices=notices, declared=Kind.NUMBER)


def untyped_of(name: str, array: pa.Array | pa.ChunkedArray) -> Untyped:
    """An Arrow column as text, with the kind that its type declares."""
    declared = None
    if pa.types.is_dictionary(array.type) and array.type.ordered:
        whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        levels = tuple(untyped_of(name, whole.dictionary).cells.to_pylist())
        source = untyped_of(name, whole.dictionary_decode())
        return replace(source, declared=Kind.CATEGORY, levels=levels)
    if pa.types.is_dictionary(array.type):
        array, declared = array.cast(array.type.value_type), Kind.CATEGORY
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_duration(array.type):  # in seconds, as from a data frame
        per_second = np.timedelta64(1, "s") / np.timedelta64(1, array.type.unit)
        array = pc.divide(array.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        is_double = kind == pa.float64()
        cells = number_texts(to_numpy(array)) if is_double else array.cast(pa.string())
        cells = cells.fill_null("")
        # Whole numbers may be codes too long for a float, which only their text shows.
        declared = declared or (None if pa.types.is_integer(kind) else Kind.NUMBER)
        return Untyped(name, cells, to_numpy(pc.not_equal(cells, "")), declared)
    if pa.types.is_timestamp(kind):
        array = array.cast(pa.timestamp(kind.unit)).cast(pa.timestamp("s"), safe=False)
        cells = pc.replace_substring(array.cast(pa.string()), " 00:00:00", "")
        return Untyped(name, cells.fill_null(""), None, declared or Kind.DATE)
    if pa.types.is_date(kind) or pa.types.is_boolean(kind):
        declared = declared or (Kind.DATE if pa.types.is_date(kind) else Kind.CATEGORY)
    if pa.types.is_boolean(kind):
        array = pc.if_else(array, "True", "False")
    try:
        cells = array.cast(pa.string())
    except pa.ArrowException:  # lists, records and raw bytes
        cells = strings("" if value is None else str(value) for value in array.to_pylist())
    return Untyped(name, cells.fill_null(""), None, declared)
