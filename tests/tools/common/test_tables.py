import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.errors import DataError
from footwise_tools.common.tables import read_table


def table_of(folder, text, encoding="utf-8"):
    (folder / "t.csv").write_text(text, encoding=encoding, newline="")
    return read_table(folder / "t.csv", [("time_s", "t"), "x"], ["note"])


@pytest.mark.parametrize(
    "text",
    [
        "time_s,x\n0.5,1234.5\n1,\n",
        "\ufeffTime S;X\r\n0,5;1234,5\r\n1;\r\n;\r\n",
        "sep=;\nMy walk;;\n\nT;other;x\n0,5;a;1.234,5\n\n1;b;#N/A\n",
        'x\ttime_s\n"1,234.5"\t0.5\nNaN\t1\n',
        'time_s, x\r"0,5", "1 234,5"\rtime_s, x\r1\r',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    table = table_of(tmp_path, text)
    np.testing.assert_array_equal(table.numbers("time_s"), [0.5, 1])
    np.testing.assert_array_equal(table.numbers("x"), [1234.5, np.nan])
    assert table.text("note") == ["", ""]


@pytest.mark.parametrize(
    ("text", "x"), [("t;x\n1;629,146\n", 629.146), ("t;x\n0,5;1.234\n", 1234), ('t,x\n0.5,"1,234"\n', 1234)]
)
def test_three_digits_after_a_mark_follow_the_rest_of_the_table(tmp_path, text, x):
    assert table_of(tmp_path, text).numbers("x") == [x]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('t,x\n1,"1,234"\n', "line 2: '1,234' under 'x' could be a decimal or thousands"),
        ("title\nt,x\n1,left\n", "line 3: 'left' under 'x' is not a number"),
        ("t,x\n0,5,1,5\n", "more cells than headings"),
        ("t,y\n1,2\n", r"no column 'x'.*found: t, y"),
        ("t,x,X\n1,2,3\n", "two columns called 'x'"),
        ("", "no column"),
    ],
)
def test_a_table_that_is_wrong_or_ambiguous_names_the_cause(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        table_of(tmp_path, text).numbers("x")


def test_another_encoding_names_the_remedy(tmp_path):
    with pytest.raises(DataError, match="CSV UTF-8"):
        table_of(tmp_path, "t,x\n1,2\n", "utf-16")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from([",.", ";,"]))
def test_any_numbers_survive(tmp_path_factory, values, marks):
    separator, decimal = marks
    rows = "".join(f"1{separator}{repr(value).replace('.', decimal)}\n" for value in values)
    assert table_of(tmp_path_factory.mktemp("t"), f"t{separator}x\n{rows}").numbers("x").tolist() == values
