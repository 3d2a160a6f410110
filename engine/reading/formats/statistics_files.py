"""SPSS, Stata and SAS files, with their value labels, missing codes and order."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from engine.data import limits
from engine.data.column import Untyped
from engine.data.origin import TableOrigin
from engine.data.words import distinct_names
from engine.errors import UserError
from engine.messages import Message, say
from engine.notices import Notice
from engine.reading.formats import statistics_codes as codes
from engine.reading.formats.source import FileFormat, TableFile
from engine.reading.formats.statistics_text import (
    BYTE_FOR_BYTE,
    SAS_SIGNATURE,
    decoded,
    stated_encoding,
)
from engine.reading.formats.statistics_times import time_format, times_of
from engine.reading.layout.cutting import Layout, whole_table


@dataclass(frozen=True)
class _Variable:
    source: Untyped
    missing_count: int  # cells with a code that the file declares missing
    undated_count: int = 0  # cells of a date or time that became blank for another reason


def _read(function: str, program: str, file: TableFile) -> Layout:
    named = file.reading.encoding or stated_encoding(file)
    frame, about = _frame_and_metadata(function, program, file, as_bytes=bool(named))
    if named:
        frame, about = decoded(frame, about, named, file)
    variables = []
    for name, (_, series) in zip(distinct_names(frame), frame.items(), strict=True):
        file.job.check()
        variables.append(_variable(name, series, about, program))
    encoding = named or about.file_encoding
    origin = TableOrigin("statistics", encoding=encoding, notices=_on_blanks(variables))
    return whole_table([variable.source for variable in variables], file.name, origin)


def _frame_and_metadata(function: str, program: str, file: TableFile, as_bytes: bool) -> Any:
    import pyreadstat  # slow to import, and seldom needed

    choices: dict[str, Any] = {"user_missing": True} if program == "SPSS" else {}
    if as_bytes:
        choices["encoding"] = BYTE_FOR_BYTE

    def read(**more: Any) -> Any:
        file.job.report("Reading the file")
        with file.open() as stream:
            return getattr(pyreadstat, function)(stream, **choices, **more)

    try:
        about = read(metadataonly=True)[1]
        limits.check_size(file.name, about.number_rows or 0, about.number_columns)
        return read(disable_datetime_conversion=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        raise UserError(
            f"{file.name} is a file of {program} that is damaged, cut off or in another "
            f"encoding ({e}).",
            flag="--encoding",
        ) from e


def _variable(name: str, series: Any, about: Any, program: str) -> _Variable:
    labels = about.variable_value_labels.get(series.name, {})
    ranges = about.missing_ranges.get(series.name, ())
    is_missing = codes.is_in_ranges(series, ranges)
    values, missing_count = series.mask(is_missing), int(is_missing.sum())
    display_format = about.original_variable_types.get(series.name)
    if codes.has_numbers(series) and (form := time_format(program, display_format)):
        numbers = values.to_numpy(np.float64)
        is_code = codes.is_labelled_as_missing(numbers, labels)
        source, unreal_count = times_of(name, np.where(is_code, np.nan, numbers), form)
        return _Variable(source, missing_count, undated_count=unreal_count + int(is_code.sum()))
    source = codes.labelled_column(name, values, labels, about.variable_measure.get(series.name))
    declared = codes.missing_codes(ranges, met=[*series[is_missing].unique(), *labels])
    return _Variable(replace(source, declared_missing=declared), missing_count)


def _on_blanks(variables: list[_Variable]) -> tuple[Notice, ...]:
    def cells(variable: _Variable, count: int) -> Message:
        return say("formats.cells_of_column", count=count, column=variable.source.name)

    notices = []
    if missing := [cells(each, each.missing_count) for each in variables if each.missing_count]:
        notices.append(Notice(say("formats.declared_missing", cells=missing)))
    if undated := [cells(each, each.undated_count) for each in variables if each.undated_count]:
        notices.append(Notice(say("formats.no_real_dates", cells=undated), urgent=True))
    return tuple(notices)


def _format(extensions: str, start: bytes, function: str, program: str) -> FileFormat:
    read = partial(_read, function, program)
    return FileFormat(extensions, lambda file: re.match(start, file.start), read)


STATISTICS = (
    _format("sav zsav", rb"\$FL[23]", "read_sav", "SPSS"),
    _format("dta", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta", "Stata"),
    _format("sas7bdat", re.escape(SAS_SIGNATURE), "read_sas7bdat", "SAS"),
    _format("xpt", rb"HEADER RECORD\*{7}LIB", "read_xport", "SAS"),
)
