"""Reading an integrand as a student types it, such as `x^2 sin x` or `∫ dx/(1 + x²)`.

This is a parser of its own because SymPy's evaluates its text as Python. Where students and the
rules of precedence disagree, as over `1/2x` and `e^2x`, it asks for brackets and does not guess.
"""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

import sympy as sp

from goalward.domains.integration.step import Expr
from goalward.errors import InputError

MOST_CHARACTERS = 1000
MOST_NESTING = 25
_MOST_BITS = 10_000

_INVERTIBLE = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")
_FUNCTIONS = (
    {name: getattr(sp, name) for name in (*_INVERTIBLE, "sech", "csch", "exp", "log", "sqrt")}
    | {arc + name: getattr(sp, f"a{name}") for name in _INVERTIBLE for arc in ("a", "ar", "arc")}
    | {"ln": sp.log, "abs": sp.Abs, "cbrt": sp.cbrt, "cosec": sp.csc, "tg": sp.tan, "ctg": sp.cot}
    | {"arctg": sp.atan, "lg": lambda x: sp.log(x, 10)}
)
_CONSTANTS = {"e": sp.E, "E": sp.E, "pi": sp.pi, "π": sp.pi}
_GREEK = {"alpha": "α", "beta": "β", "theta": "θ", "phi": "φ", "omega": "ω"}
_WORDS = sorted([*_FUNCTIONS, *_GREEK, "pi", "frac"], key=len, reverse=True)
_TOKEN = re.compile(
    rf"(\s*)(?:(?P<number>\d+\.?\d*|\.\d+)|(?P<word>{'|'.join(_WORDS)})|(?P<letter>[^\W\d_])"
    r"|(?P<sign>\S))",
    re.IGNORECASE,
)
_SIGNS = str.maketrans({"−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "÷": "/", "⁄": "/"})
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class _Token(NamedTuple):
    kind: str
    text: str
    is_joined: bool
    """Whether it follows the last token without a space."""


def parse(text: str, variable: str | None = None) -> tuple[Expr, Expr]:
    """An integrand and its variable.

    >>> parse("x^2 sin x"), parse("∫ dt/(1 + t²)")
    ((x**2*sin(x), x), (1/(t**2 + 1), t))
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"an integrand can be {MOST_CHARACTERS} characters long at most")
    tokens, differential = _without_differential(_tokens(_normalised(text)))
    variable = _GREEK.get(variable or "", variable)
    if variable and differential and variable != differential:
        raise InputError(f"the variable is {variable}, but the integral has d{differential}")
    integrand = _Parser(tokens).whole()
    if integrand.has(sp.zoo, sp.nan, sp.oo, -sp.oo):
        raise InputError("the integrand is undefined, as when it divides by zero")
    return integrand, choose_variable(integrand, variable or differential)


def choose_variable(integrand: Expr, name: str | None) -> Expr:
    """The variable that is named; or else x, or the only letter, or the only usual one."""
    symbols = {symbol.name: symbol for symbol in integrand.free_symbols}
    if name is not None:
        if not name.isalpha() or name in _CONSTANTS:
            raise InputError(f"{name!r} cannot be the variable")
        return symbols.get(name, sp.Symbol(name))
    if {"x", "X"} <= symbols.keys():
        raise InputError("the integrand has both x and X; name the variable if they are different")
    for names in ({"x"} & symbols.keys(), symbols.keys(), set("tuvwyzθ") & symbols.keys()):
        if len(names) == 1:
            return symbols[next(iter(names))]
    if symbols:
        raise InputError(f"say which of {', '.join(sorted(symbols))} is the variable, as with dt")
    return sp.Symbol("x")


def _normalised(text: str) -> str:
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻ⁿˣ]+", r"^(\g<0>)", text)
    text = re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).replace("**", "^")
    text = re.sub(r"\\(?:left|right|mathrm|operatorname|[,;! ])|\$", " ", text)
    text = re.sub(r"\\(?:cdot|times)", "*", text).replace("\\dfrac", "\\frac").replace("\\", " ")
    text = re.sub(r"(?i)^\s*(?:∫|integra(?:te|l(?: of)?)|int\b)", "", text)
    if re.match(r"\s*(_(?!_)|\^)", text):
        raise InputError("limits are not supported; give the integrand alone")
    return text.replace("√", " sqrt").replace("∛", " cbrt")


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    letters = ""
    for found in _TOKEN.finditer(text):
        kind, is_joined = str(found.lastgroup), not found[1]
        word = found[kind].lower() if kind == "word" else found[kind]
        letters = (letters if is_joined else "") + word if kind == "letter" else ""
        # Letters side by side multiply, but a longer run is a name that is not known.
        if len(re.sub("d.?$|[exX]", "", letters)) > 2 or re.search("erf|gam|sgn", letters):
            name = re.search(rf"{letters}\w*", text)
            raise InputError(f"unknown function {name[0] if name else letters!r}; multiply with *")
        if word in _GREEK or word == "pi":
            kind, word = "letter", _GREEK.get(word, word)
        tokens.append(_Token(kind, word, is_joined))
    return tokens


def _without_differential(tokens: list[_Token]) -> tuple[list[_Token], str | None]:
    """The tokens with `dx` read as 1, and its variable."""
    for at in reversed(range(len(tokens) - 1)):
        after = tokens[at + 2].text if at + 2 < len(tokens) else "/"
        if tokens[at].text == "d" and tokens[at + 1].kind == "letter" and after in "/})":
            is_last = at + 2 == len(tokens)
            # In (cx + dx)^2 or a/dx the d is more likely a constant.
            if at and (tokens[at - 1].text in "+/" or (after == ")" and tokens[0].text != "(")):
                continue
            stands_alone = at == 0 or tokens[at - 1].text in ("*", "-", "(", "{")
            one = [_Token("number", "1", False)] if stands_alone else []
            return tokens[:at] + one + ([] if is_last else tokens[at + 2 :]), tokens[at + 1].text
    return tokens, None


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens, self._at = [*tokens, _Token("end", "", False)], 0
        self._depth, self._is_in_bars = 0, False

    def whole(self) -> Expr:
        value = self._sum()
        if self._next.kind != "end":
            raise self._unexpected()
        return value

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *texts: str) -> str:
        """The next token, which is consumed if it is one of `texts`; or else nothing."""
        text = self._next.text if self._next.text in texts else ""
        self._at += bool(text)
        return text

    def _unexpected(self) -> InputError:
        if self._next.kind == "end":
            return InputError(
                "the integrand ends too soon" if self._at else "there is no integrand"
            )
        before = "".join(token.text for token in self._tokens[max(self._at - 6, 0) : self._at])
        return InputError(
            f"unexpected {self._next.text!r} {f'after {before}' if before else 'first'}"
        )

    def _sum(self) -> Expr:
        terms = [self._product()]
        while self._next.text in ("+", "-"):
            terms.append(self._product())
        return sp.Add(*terms)

    def _product(self) -> Expr:
        factors = [self._signed()]
        while True:
            if self._take("/"):
                factors.append(1 / self._signed())
                if self._starts_factor() and self._next.is_joined:
                    raise _ambiguous("a/bc", "a/(bc)", "(a/b)c")
            elif self._take("*"):
                factors.append(self._signed())
            elif self._starts_factor():
                if self._next.kind == "number" and factors[-1].is_Number:
                    raise self._unexpected()
                if self._next.kind == "number" and self._next.is_joined:
                    raise _ambiguous("x2", "x^2", "2x")
                factors.append(self._power())
            else:
                return sp.Mul(*factors)

    def _starts_factor(self) -> bool:
        if self._next.text == "|":
            return not self._is_in_bars
        return self._next.kind in ("number", "letter", "word") or self._next.text in _CLOSERS

    def _sign(self) -> int:
        sign = 1
        while text := self._take("+", "-"):
            sign = -sign if text == "-" else sign
        return sign

    def _signed(self) -> Expr:
        return self._sign() * self._power()

    def _power(self) -> Expr:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise InputError(f"an integrand can be nested {MOST_NESTING} deep at most")
        value = self._atom()
        if self._take("^"):
            exponent = self._signed()
            if self._tokens[self._at - 1].kind in ("number", "letter") and self._next.is_joined:
                self._check_end_of_exponent(value, exponent)
            value = _raised(value, exponent)
        self._depth -= 1
        return value

    def _check_end_of_exponent(self, base: Expr, exponent: Expr) -> None:
        if base.is_number and self._next.kind == "letter":
            raise _ambiguous("e^2x", "e^(2x)", "e^2 x")
        is_halved = self._next.text == "/" and self._tokens[self._at + 1].kind == "number"
        if is_halved and abs(exponent) == 1:
            raise _ambiguous("x^1/2", "x^(1/2)", "x/2")

    def _atom(self) -> Expr:
        token = self._next
        if not (self._starts_factor() or token.text == "|"):
            raise self._unexpected()
        self._at += 1
        if token.kind == "number":
            return sp.Rational(token.text)
        if token.kind == "letter":
            if token.text in ("f", "g") and self._next.text == "(" and self._next.is_joined:
                raise InputError(f"unknown function {token.text!r}; multiply with *")
            return _CONSTANTS.get(token.text) or sp.Symbol(token.text)
        if token.text == "frac":
            return self._bracketed() / self._bracketed()
        if token.kind == "word":
            return self._application(token.text)
        self._at -= 1
        return self._bracketed()

    def _bracketed(self, with_base: bool = False) -> Expr:
        if not (opener := self._take("|", *_CLOSERS)):
            raise self._unexpected()
        outer, self._is_in_bars = self._is_in_bars, opener == "|"
        value = self._sum()
        value = (value, self._sum()) if with_base and self._take(",") else value
        self._is_in_bars, closer = outer, _CLOSERS.get(opener, "|")
        if not self._take(closer):
            raise (
                InputError(f"a {closer} is missing") if not self._next.text else self._unexpected()
            )
        return sp.Abs(value) if opener == "|" else value

    def _application(self, name: str) -> Expr:
        base, power = [], sp.S.One
        if name == "log" and (self._take("_") or self._has_base_in_name()):
            base = [self._small_operand()]
        if self._take("^"):
            power = self._sign() * self._small_operand()
        if power == -1 and name in _INVERTIBLE:
            name, power = f"a{name}", sp.S.One
        ahead = [token.text for token in self._tokens[self._at : self._at + 3 : 2]]
        if name == "sqrt" and ahead == ["[", "]"]:
            power /= self._bracketed() / 2
        if self._next.text in ("|", *_CLOSERS):
            argument = self._bracketed(
                with_base=name == "log" and not base and self._next.text != "|"
            )
        else:
            argument = self._bare_argument(name)
        arguments = argument if isinstance(argument, tuple) else (argument, *base)
        return _raised(_FUNCTIONS[name](*arguments), power)

    def _has_base_in_name(self) -> bool:
        """Whether this is `log10(x)` or `log2 x`; `log2x` is the logarithm of 2x."""
        if self._next.kind != "number" or not self._next.is_joined:
            return False
        after = self._tokens[self._at + 1]
        return after.text == "(" or (after.kind == "letter" and not after.is_joined)

    def _small_operand(self) -> Expr:
        if self._next.kind == "word":
            raise self._unexpected()
        return self._atom()

    def _bare_argument(self, name: str) -> Expr:
        """The argument in `sin 2x cos x`: what is written together, up to the next function."""
        value = self._signed()
        while name != "sqrt" or self._next.is_joined:
            is_coefficient = value.is_number and name not in ("ln", "log", "sqrt")
            goes_on = self._next.kind == "letter" or (value.is_number and self._next.text == "(")
            is_exponential = self._next.text == "e" and not value.is_number
            if not goes_on or is_exponential or not (self._next.is_joined or is_coefficient):
                break
            if name == "sqrt":
                raise _ambiguous("sqrt 2x", "sqrt(2x)", "sqrt(2) x")
            value *= self._power()
        is_divided = self._next.text == "/" and self._next.is_joined and name != "sqrt"
        if is_divided and self._tokens[self._at + 1].kind == "number":
            raise _ambiguous(f"{name} x/2", f"{name}(x/2)", f"{name}(x)/2")
        return value


def _raised(base: Expr, exponent: Expr) -> Expr:
    """A power, unless SymPy would work out an enormous number for it."""
    if exponent.is_number and not exponent.has(sp.zoo, sp.nan):
        bits = sum(max(abs(n.p), n.q).bit_length() for n in base.atoms(sp.Rational))
        if abs(exponent).evalf() * max(bits, 1) > _MOST_BITS:
            raise InputError(f"the power {exponent} is too large")
    return base**exponent


def _ambiguous(form: str, one: str, other: str) -> InputError:
    return InputError(f"a form like {form} is ambiguous; write {one} or {other}")
