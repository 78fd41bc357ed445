"""Ids and text of any kind, and ways to damage a file."""

from hypothesis import strategies as st

# A byte-order mark at the start of a line is never content.
_CHARACTERS = st.characters(codec="utf-8", exclude_characters="\ufeff")
texts = st.text(st.sampled_from("\"',;\t\r\n =#<&\\가") | _CHARACTERS, max_size=12)
ids = st.sampled_from(["007", "1.10", "NA", "seg#2", "보고서 3", "=1", "'-a"]) | texts.filter(
    lambda text: text.strip() and not set(text) & set("\0\t\r\n")
)


@st.composite
def mangled(draw, samples):
    content = draw(st.sampled_from(samples)).encode()
    litter = st.sampled_from([bytes([byte]) for byte in b'<>/"{}[],:\t\n\r\0&\\ ']) | st.binary(
        max_size=2
    )
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + draw(litter) + content[at + draw(st.integers(0, 9)) :]
    return content
