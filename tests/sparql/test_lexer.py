from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal

from kg.sparql.lexer import tokens

AWKWARD = st.lists(st.sampled_from([*"\"'\\<>{}#:?. \n", "FROM", '"""', "é"])).map("".join)


@given(AWKWARD | st.text())
def test_a_literal_is_one_token_whatever_it_holds(text):
    literal = str(Literal(text))
    found = [(token.kind, token.text, token.depth) for token in tokens(f"{{ {literal} }} FROM")]
    assert found == [("mark", "{", 0), ("string", literal, 1), ("mark", "}", 0), ("word", "FROM", 0)]


@given(AWKWARD | st.text())
def test_tokens_come_in_order_from_the_text_itself(text):
    end = 0
    for token in tokens(text):
        assert token.text and token.start >= end and text.startswith(token.text, token.start)
        end = token.start + len(token.text)


def test_a_keyword_inside_a_name_a_variable_an_iri_or_a_comment_is_none():
    query = "SELECT ?from kgs:validFrom from:x <a:from#from> '''it's\nfrom''' # from\nfrom"
    assert [token.keyword for token in tokens(query) if token.keyword] == ["SELECT", "FROM"]
