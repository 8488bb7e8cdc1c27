import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.sources.tokens import count_words, stop_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Police, POLICE; police!", "police police police"),
        ("The mayor’s ‘crackdown’ didn’t work", "the mayor crackdown didn't work"),
        ("A 14-year-old's e‑bike - stolen—twice", "year-old e-bike stolen twice"),
        ("£5m on the 19th, covid-19, 3.5%", "on the covid"),
        ("Café naïve São Łódź", "café naïve são łódź"),
        ("चोरी की घटना", "चोरी की घटना"),
        ("ﬁre bur\N{SOFT HYPHEN}glary", "fire burglary"),
        ('<P class="lead">Theft&nbsp;&amp; <b>fraud</b></P><script>var x</script>', "theft fraud"),
        ("crime < last year, arrests > before", "crime last year arrests before"),
        ("see https://example.org/knife-crime or tips@example.org today", "see or today"),
    ],
)
def test_words(text, words):
    assert sorted(count_words(text).elements()) == sorted(words.split())


@given(st.text("aeiouçéñüÅÉ nrst'’-.,3"))
def test_how_a_text_was_typed_does_not_matter(text):
    retyped = unicodedata.normalize("NFD", text.upper().replace("'", "’"))
    assert count_words(retyped) == count_words(text)


def test_stop_words_are_function_words_and_the_users_own():
    words = set(stop_words(["Mayor’s", "Home Office"]))
    assert {"the", "didn't", "mayor", "home", "office"} <= words
    assert not {"fire", "found", "serious", "call", "man"} & words
