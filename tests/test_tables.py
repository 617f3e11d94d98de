from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gapcount.datasets.formats.table import line_of, read_numbers
from gapcount.misc.errors import Refusal


@given(
    table=arrays(
        float,
        st.tuples(st.integers(1, 4), st.integers(2, 6)),
        elements=st.floats(-9, 9, allow_subnormal=False),
    ),
    separator=st.sampled_from([",", ", ", ";", "\t"]),
    start=st.sampled_from(["", "\ufeff", "\n"]),
    end=st.sampled_from(["\n", "\r\n", "\r\n\r\n"]),
)
def test_numbers_are_the_same_however_they_are_saved(table, separator, start, end):
    table = np.column_stack([table, np.full(len(table), 0.5)])
    text = "".join(separator.join(map(repr, row)) + end for row in table.tolist())
    header = separator.join("x" * table.shape[1]) + end
    texts = [text, header + text] + [text.replace(".", ",")] * (separator == ";")
    for saved in texts:
        Path("a.csv").write_bytes((start + saved).encode())
        np.testing.assert_array_equal(read_numbers(Path("a.csv")), table, strict=True)


def test_a_fault_is_named_by_its_line_among_blank_ones():
    (path := Path("a.csv")).write_text("\n1,2\n\n3,4\n")
    assert line_of(path, 1) == 4
    path.write_text("\n1,2\n\n3,inf\n")
    with pytest.raises(Refusal, match="line 4: 'inf' is not a number"):
        read_numbers(path)
