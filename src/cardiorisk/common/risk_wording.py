"""A risk as a reader sees it."""

WITH_A_DECIMAL_BELOW = 0.0995  # guidelines draw bands at 2.5% and 7.5%


def risk_text(risk: float, fine: bool = False) -> str:
    """Never 0% or 100%: no model is that sure. If `fine`, a low risk has a decimal.

    >>> risk_text(0.004), risk_text(0.52), risk_text(0.996), risk_text(0.074, fine=True)
    ('<1%', '52%', '>99%', '7.4%')
    """
    text = f"{risk:.{1 if fine and risk < WITH_A_DECIMAL_BELOW else 0}%}"
    return {"0.0%": "<0.1%", "0%": "<1%", "100%": ">99%"}.get(text, text)


def span_text(low: float, high: float, fine: bool = False) -> str:
    """
    >>> span_text(0.1, 0.2), span_text(0.101, 0.102)
    ('10% to 20%', '10%')
    """
    return " to ".join(dict.fromkeys([risk_text(low, fine), risk_text(high, fine)]))
