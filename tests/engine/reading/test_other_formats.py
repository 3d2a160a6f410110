"""Compressed files, and those of Weka, SPSS, Stata and SAS."""

import bz2
import gzip
import lzma
import zipfile
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from engine import Reading
from engine.data import limits
from engine.errors import UserError
from engine.reading.reader import read_table
from engine.reading.second_file import read_second

TEXT = "town,rate,class\nZürich,1.5,yes\nGenève,2.25,no\n"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_compressed_file(tmp_path, read, shown, packer):
    path, packed = tmp_path / "a.csv", packer.compress(TEXT.encode("utf-16"))
    path.write_bytes(packed)
    assert shown(read_table(path)) == shown(read(TEXT))
    path.write_bytes(packed[:-9])
    with pytest.raises(UserError, match=r"a\.csv is damaged or cut off"):
        read_table(path)


def test_a_zip_of_one_table(tmp_path, read, shown):
    pd.read_csv(read(TEXT).path).to_excel(tmp_path / "a.xlsx", index=False)
    extras = {"readme.txt": "Hello", "__MACOSX/._a.csv": "\0", "terms.pdf": "%PDF-"}
    for table in ({"d/a.csv": TEXT}, {"a.xlsx": (tmp_path / "a.xlsx").read_bytes()}):
        assert shown(read_table(zipped(tmp_path / "a.zip", table | extras))) == shown(read(TEXT))
    with pytest.raises(UserError, match=r"several tables: “a\.csv” and “b\.csv”"):
        read_table(zipped(tmp_path / "a.zip", {"a.csv": TEXT, "b.csv": TEXT}))


def test_a_zips_documentation_is_never_taken_for_its_table(tmp_path, read, shown):
    path, codebook = tmp_path / "a.zip", "name,meaning\n" + "a,the first\n" * 100
    for name in ("codebook.csv", "Survey Data-Dictionary.csv", "LICENSE.txt"):
        table = read_table(zipped(path, {"data.txt": TEXT, name: codebook}))
        assert shown(table) == shown(read(TEXT))
    with pytest.raises(UserError, match=r"several tables: “data\.txt” and “variables\.csv”"):
        read_table(zipped(path, {"data.txt": TEXT, "variables.csv": codebook}))
    with pytest.raises(UserError, match="holds no table"):
        read_table(zipped(path, {"data.rds": "X", "codebook.csv": codebook}))


def test_unpacking_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED", 1000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(TEXT.encode() * 100))
    for path in (tmp_path / "a.gz", zipped(tmp_path / "a.zip", {"a.csv": TEXT * 100})):
        with pytest.raises(UserError, match="unpacks to more than"):
            read_table(path)


ARFF = r"""% made by hand
@RELATION 'a b'
@attribute	'net pay'	REAL [0,9] % in euros
@attribute day date "dd/MM/yyyy 'at' HH:mm"
@attribute class{'it\'s so',no}
@data
1.5	"03/02/2024 at 10:30"	'it\'s so' % checked
?, ?, no, {2.5}
{1 "04/02/2024 at 00:00"}
"""


def test_arff_as_weka_accepts_it(read, shown, urgent):
    table = read(ARFF)
    assert shown(table) == {
        "case weight": ["1", "2.5", "1"],
        "net pay": ["1.5", "", "0"],
        "day": ["2024-02-03 10:30:00", "", "2024-02-04 00:00:00"],
        "class": ["it's so", "no", "it's so"],
    }
    assert "“case weight”" in urgent(table) and not table.columns[0].used


@pytest.mark.parametrize("row", ["1,?", "x,?,no", "1,?,maybe", "{7 1}", "{0}", "{0 1"])
def test_a_wrong_line_of_arff_is_named(read, row):
    with pytest.raises(UserError, match="line 10"):
        read(ARFF + row)


FRAME = pd.DataFrame(
    {
        "age": [31.5, 99, 45, 99, 52, 28],
        "income": [3, 1, 2, 9, 1, 3],
        "joined": [date(2024, 1, day) for day in range(1, 7)],
        "town": ["Bern", "Sion"] * 3,
    }
)
LABELS = {"income": {1: "slight", 2: "fair", 3: "ample", 9: "refused"}, "age": {99: "or more"}}


def test_spss_labels_missing_codes_and_order(tmp_path, shown):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(
        FRAME,
        path,
        variable_value_labels=LABELS,
        missing_ranges={"income": [9]},
        variable_measure={"income": "ordinal", "age": "scale"},
    )
    table = read_table(path)
    income = table.column("income").field
    assert shown(table)["income"] == ["ample", "slight", "fair", "", "slight", "ample"]
    assert [income.categories[code] for code in income.display_order()] == [
        "slight",
        "fair",
        "ample",
    ]
    assert table.column("age").values.tolist() == FRAME.age.tolist()
    assert "1 cell of “income”" in table.origin.notices[0].text
    assert shown(read_second(path, [column.field for column in table.columns])) == shown(table)


@pytest.mark.parametrize(
    "write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport]
)
def test_statistics_files_whole_and_cut_off(tmp_path, read, shown, write):
    write(FRAME, path := tmp_path / "a.data")
    assert shown(read_table(path)) == shown(read(FRAME.to_csv(index=False)))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged, cut off"):
        read_table(path)


def test_one_code_without_a_label_costs_the_others_nothing(tmp_path, shown):
    labels = {"income": {1: "slight", 2: "fair", 3: "ample"}}
    pyreadstat.write_dta(FRAME, tmp_path / "a.dta", variable_value_labels=labels)
    assert shown(read_table(tmp_path / "a.dta"))["income"][2:4] == ["fair", "9"]


def sas_file_in(folder, number, letters):
    """As SAS writes it where its encoding has that number."""
    frame = pd.DataFrame({"town": ["abcd", "other", ""], "size": [1.0, 2.0, 3.0]})
    pyreadstat.write_sas7bdat(frame, path := folder / "a.sas7bdat")
    content = bytearray(path.read_bytes().replace(b"abcd", letters))
    content[70] = number
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("number", "encoding", "town"),
    [
        (69, "mac-roman", "Köln"),
        (72, "mac-greek", "Ρόδο"),
        (75, "mac-turkish", "Ağrı"),
        (76, "mac-cyrillic", "Київ"),
        (137, "cp932", "東京"),
        (247, "mac-romanian", "Iași"),
        (73, "ascii", "Trat"),
        (61, "cp1251", "Омск"),
    ],
)
def test_a_sas_file_is_read_in_the_encoding_that_it_states(tmp_path, number, encoding, town):
    table = read_table(sas_file_in(tmp_path, number, town.encode(encoding)))
    assert [table.column("town").text(row) for row in range(3)] == [town, "other", ""]
    assert table.column("size").values.tolist() == [1, 2, 3]


def test_letters_of_an_unknown_sas_encoding_are_asked_about(tmp_path):
    path = sas_file_in(tmp_path, 71, "חיפה".encode("cp1255"))
    with pytest.raises(UserError, match="not in the encoding ascii"):
        read_table(path)
    assert read_table(path, Reading(encoding="cp1255")).column("town").text(0) == "חיפה"


def test_a_chosen_encoding_also_serves_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"town": [1.0, 2.0, 9.0], "note": ["wxyz", "fine", "good"]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "a.sav",
        variable_value_labels={"town": {1: "abcd", 2: "Bonn"}},
        missing_ranges={"town": [9], "note": ["wxyz"]},
    )
    content = path.read_bytes().replace(b"abcd", "Köln".encode("mac-roman"))
    path.write_bytes(content.replace(b"wxyz", "öööö".encode("mac-roman")))
    table = read_table(path, Reading(encoding="mac-roman"))
    assert [table.column("town").text(row) for row in range(3)] == ["Köln", "Bonn", ""]
    assert [table.column("note").text(row) for row in range(3)] == ["", "fine", "good"]
