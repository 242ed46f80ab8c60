"""The three criteria of angina."""

from cardiorisk.common.spelling import word

# `angina_criteria` may be given as these three answers: name -> (question, aliases).
ANGINA_QUESTIONS = {
    "substernal": ("Pain behind the breastbone", "painloc retrosternal substernalpain"),
    "exertional": (
        "Brought on by exertion",
        "painexer exertion onexertion broughtonbyexertion provokedbyexertion exertionalpain",
    ),
    "relieved_by_rest": ("Relieved by rest", "relrest relieved relievedafterrest restrelief"),
}


def angina_question(header: str) -> str:
    """Which of the three angina questions this header names, or ''."""
    for name, (_, aliases) in ANGINA_QUESTIONS.items():
        if word(header) in (word(name), *aliases.split()):
            return name
    return ""
