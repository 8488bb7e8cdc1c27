"""Keep descriptions of who lives in a place out of the predictors."""

from crimecast.sources.tables.cells import words

_PLAIN = frozenset(
    words(
        "race racial ethnic ethnicity hispanic latino latina latinx asian african caucasian "
        "nonwhite bame minority minorities indigenous aboriginal immigrant immigrants migrant "
        "migrants noncitizen noncitizens citizenship nationality ancestry religion muslim "
        "muslims jewish christian hindu sikh gender sex male males female females men women "
        "lgbt lgbtq disability disabled age aged income poverty deprivation demographic "
        "demographics"
    )
)
# These also name other things, such as black ice, so they count only beside a word for people.
_WITH_PEOPLE = frozenset({"black", "white", "native", "foreign", "youth", "elderly"})
_PEOPLE = frozenset(
    words(
        "pct percent percentage perc share prop proportion pop population people persons "
        "residents households born alone american rate non nh total"
    )
)
_OTHER_THINGS = frozenset(
    words(
        "building buildings vehicle offence offences offense offenses crime crimes day event "
        "events track"
    )
)


def is_demographic(column: str) -> bool:
    said = {word for word in words(column) if not word.isdigit()}
    if said & _PLAIN and not (said & _PLAIN <= {"age", "sex", "race"} and said & _OTHER_THINGS):
        return True
    return bool(said & _WITH_PEOPLE and (said & _PEOPLE or len(said) == 1))
