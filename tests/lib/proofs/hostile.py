"""Proofs built to cost as much as they can, as (theorem, text)."""

_ALL = "(b1+rho+s_x+s_y+Sxx+Syy+Sxy+n)"
_WIDE = "(b1+rho+s_x+s_y+Sxx+Syy)^5"
_SYMBOLIC = "[[Sxx+n,xbar],[-xbar,Sxx+1]]"
_PRIMES = [n for n in range(2, 700) if all(n % d for d in range(2, n))]

EXPLOSIVE = {
    "a tower of powers": ("slope_rho", "b1 = 9^9^9^9"),
    "nested powers of a number": ("slope_rho", "b1 = " + "(" * 20 + "9" + ")^9" * 20),
    "a long number": ("slope_rho", "b1 = " + "9" * 900),
    "a wide power": ("slope_rho", f"b1 = ({_ALL}^4)^4"),
    "deep brackets": ("slope_rho", "b1 = " + "(" * 200 + "b1" + ")" * 200),
    "a run of transposes": ("hat_matrix", "H = H" + "'" * 400),
    "a megabyte": ("slope_rho", "b1 = b1\n" * 125_000),
    "a long line": ("slope_rho", "b1 = b1" + " + 0" * 4000),
    "a thousand lines": ("slope_rho", "b1 = b1\n" * 1000),
    "many costly lines": (
        "slope_rho",
        f"{_WIDE}/(Sxx+n)^4 + {_WIDE}/(Syy+n) = {_WIDE}*(1/(Sxx+n)^4 + 1/(Syy+n))\n" * 99,
    ),
    "many cheap lines": (
        "slope_rho",
        f"{_WIDE}*(1+n)/(Sxx+n) = {_WIDE}*(n+1)/(n+Sxx) by corr\n" * 99,
    ),
    "a long abbreviation, used often": ("slope_rho", f"let a = {'n+' * 139}n\n" + "a = a\n" * 99),
    "an abbreviation repeated": ("slope_rho", f"let a = {'n+' * 289}n\n" + ("a " * 99 + "\n") * 99),
    "many long lines": ("slope_rho", f"{'n+' * 139}n = {'n+' * 139}n\n" * 35),
    "many roots": ("slope_rho", "\n".join(f"sqrt(n+{p}) = sqrt({p}+n)" for p in _PRIMES[:99])),
    "a power of an inverse": ("matrix_to_simple", "(inv(X'X)^12)^12 = X'X by design"),
    "a power of a written inverse": ("matrix_to_simple", f"(inv({_SYMBOLIC})^8)^8 = X'X"),
    "a big matrix": ("matrix_to_simple", "X'X = [" + ",".join(["[1,2,3,4,5,6,7,8]"] * 8) + "]"),
    "a wide sum": ("normal_equations", "sum(((x_i+y_i+b0+b1+xbar+ybar+Sxx)^4)^4) = 0"),
    "deep braces": ("slope_rho", "$b1 = " + r"\frac{" * 900 + "b1" + "}{1}" * 900 + "$"),
    "formulas never closed": ("slope_rho", r"\[ b1 \begin{align} " * 900),
    "a power of words": ("hat_matrix", "(H + H' + X X' + I)^12 = H by hat"),
}

# These get an ordinary verdict.
TIRESOME = {
    "only words": ("slope_rho", "the slope of a line " * 990),
    "one long word": ("slope_rho", "a" * 19_000),
    "a run of spaces": ("slope_rho", "X be the" + " " * 19_000 + "a"),
    "vectors never described": ("rho_bounded", "u the vector " * 1_500),
    "only dollars": ("slope_rho", "$b1$ " * 3_000),
    "only brackets": ("slope_rho", "(a) " * 4_000),
    "only commands": ("slope_rho", "$" + r"\alpha\," * 2_400 + "$"),
    "only stars": ("slope_rho", " *a" * 6_000),
    "only dots": ("normal_equations", "x_1 " * 600 + "+ ... + x_n = 0"),
    "only signs": ("slope_rho", "b1\n-" * 4_000),
    "jumps and more jumps": (
        "rss_rho",
        "".join(f"{k}*RSS = {k}*Syy*(1 - rho^2)\n" for k in range(99)),
    ),
    "many lemmas": (
        "sums_of_squares",
        "".join(
            f"{k}*TSS + RSS = {k}*sum((e_i + yhat_i - ybar)^2) + sum(e_i^2)\n" for k in range(99)
        ),
    ),
    "many false lines": ("beta_moments", "Var(betahat) = X'X\n" * 99),
    "many rules": ("hat_matrix", "".join(f"({k} A B)' = A' B'\n" for k in range(99))),
    "many inequalities": ("rss_rho", "".join(f"{k}*RSS <= {k}*Syy\n" for k in range(99))),
    "a run of minus signs": ("slope_rho", "b1 = " + "-" * 400 + "b1"),
    "a sound matrix step, over and over": (
        "matrix_to_simple",
        "[[n, sum(x_i)], [sum(x_i), sum(x_i^2)]] betahat = X'y by ols, design\n" * 90,
    ),
    "words that grow when substituted": ("hat_matrix", "(H^12)^3 = H by hat"),
}
