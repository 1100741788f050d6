"""The theorems of the three theory worksheets."""

from linlab.proofs.theorem import Theorem

_MEANS = ["xbar = sum(x_i)/n", "ybar = sum(y_i)/n"]
_SXX = "Sxx = sum((x_i - xbar)^2)"
_SLOPE = "b1 = sum((x_i - xbar)*(y_i - ybar))/Sxx"
_PROJECTION = ["H' = H", "H H = H"]
_LINEAR_PREDICTOR = "eta_i = b0 + b1*x_i"
_AT_MAXIMUM = ["diff(l, b0) = 0", "diff(l, b1) = 0"]

_B1 = {"b1": r"\hat{\beta}_1"}
_LINE = {"b0": r"\hat{\beta}_0"} | _B1
_B = {"b": r"\hat{\beta}"}
_L = {"l": r"\ell"}

FIRST_ORDER = Theorem(
    title="The normal equations, from the derivatives",
    scalars="b0 b1 RSS",
    sequences={"n": "x_i y_i"},
    functions={"RSS": "b0 b1"},
    facts={
        "rss": "RSS = sum((y_i - b0 - b1*x_i)^2)",
        "flat": ["diff(RSS, b0) = 0", "diff(RSS, b1) = 0"],
    },
    goals=["sum(y_i - b0 - b1*x_i) = 0", "sum(x_i*(y_i - b0 - b1*x_i)) = 0"],
    latex=_LINE,
)

MINIMUM = Theorem(
    title="The normal equations give the minimum",
    scalars="b0 b1 c0 c1 RSS Q",
    sequences={"n": "x_i y_i"},
    facts={
        "rss": "RSS = sum((y_i - b0 - b1*x_i)^2)",
        "rival": "Q = sum((y_i - c0 - c1*x_i)^2)",
        "normal": ["sum(y_i - b0 - b1*x_i) = 0", "sum(x_i*(y_i - b0 - b1*x_i)) = 0"],
    },
    goals="Q >= RSS",
    limit=2,
    latex=_LINE,
)

RHO_BOUNDED = Theorem(
    title="A correlation lies between −1 and 1",
    scalars="xbar ybar Sxx Syy Sxy rho",
    sequences={"n": "x_i y_i"},
    facts={
        "sums": [_SXX, "Syy = sum((y_i - ybar)^2)", "Sxy = sum((x_i - xbar)*(y_i - ybar))"],
        "corr": "rho = Sxy/sqrt(Sxx*Syy)",
        "means": _MEANS,
    },
    assume=["Sxx > 0", "Syy > 0"],
    goals="rho^2 <= 1",
    limit=2,
    latex={"rho": r"\hat{\rho}"},
)

SLOPE_UNBIASED = Theorem(
    title="The slope is right on average",
    scalars="beta0 beta1 b1 xbar ybar Sxx",
    sequences={"n": "x_i y_i"},
    random="y_i ybar b1",
    facts={
        "slope": _SLOPE,
        "means": _MEANS,
        "Sxx": _SXX,
        "model": "E(y_i) = beta0 + beta1*x_i",
    },
    assume="Sxx > 0",
    goals="E(b1) = beta1",
    limit=2,
    latex=_B1,
)

SLOPE_VARIANCE = Theorem(
    title="The variance of the slope",
    scalars="b1 xbar ybar Sxx sigma",
    sequences={"n": "x_i y_i"},
    random="y_i ybar b1",
    independent="y_i",
    facts={"slope": _SLOPE, "means": _MEANS, "Sxx": _SXX, "noise": "Var(y_i) = sigma^2"},
    assume=["Sxx > 0", "sigma > 0"],
    goals="Var(b1) = sigma^2/Sxx",
    limit=2,
    latex=_B1,
)

PREDICTION_VARIANCE = Theorem(
    title="The variance of the fitted line at a point",
    scalars="yhat0 x0 b1 xbar ybar Sxx sigma",
    sequences={"n": "x_i y_i"},
    random="y_i ybar b1 yhat0",
    independent="y_i",
    facts={
        "line": "yhat0 = ybar + b1*(x0 - xbar)",
        "slope": "b1 = sum((x_i - xbar)*y_i)/Sxx",
        "means": _MEANS,
        "Sxx": _SXX,
        "noise": "Var(y_i) = sigma^2",
        "known": "Var(b1) = sigma^2/Sxx",
    },
    assume=["Sxx > 0", "sigma > 0"],
    goals="Var(yhat0) = sigma^2*(1/n + (x0 - xbar)^2/Sxx)",
    limit=2,
    latex=_B1,
)

ANOVA_SPLIT = Theorem(
    title="Total = between + within, for k groups",
    scalars="ybar TSS BSS WSS",
    sequences={"k": "n_i ybar_i", "n_i": "y_ij"},
    facts={
        "total": "TSS = sum_i(sum_j((y_ij - ybar)^2))",
        "between": "BSS = sum_i(n_i*(ybar_i - ybar)^2)",
        "within": "WSS = sum_i(sum_j((y_ij - ybar_i)^2))",
        "means": "ybar_i = sum_j(y_ij)/n_i",
    },
    goals="TSS = BSS + WSS",
    limit=2,
)

GRADIENT = Theorem(
    title="The normal equations, from the gradient",
    scalars="RSS",
    matrices={"X": ["n", "k"], "y": ["n", 1], "b": ["k", 1]},
    functions={"RSS": "b"},
    facts={"rss": "RSS = (y - X b)'(y - X b)", "flat": "diff(RSS, b) = 0"},
    invertible="X'X",
    goals="X'X b = X'y",
    latex=_B,
)

TRACE_HAT = Theorem(
    title="The leverages add up to the number of coefficients",
    scalars="n k",
    matrices={"X": ["n", "k"], "H": ["n", "n"]},
    facts={"hat": "H = X inv(X'X) X'"},
    laws="cyclic inverse",
    invertible="X'X",
    goals="tr(H) = k",
)

LEVERAGE_BOUNDS = Theorem(
    title="A leverage lies between 0 and 1",
    scalars="h",
    matrices={"H": ["n", "n"], "u": ["n", 1]},
    facts={"leverage": "h = u'H u", "unit": "u'u = 1", "projection": _PROJECTION},
    goals="0 <= h <= 1",
    limit=2,
    latex={"h": "h_{ii}"},
)

EXPECTED_RSS = Theorem(
    title="Why the RSS is divided by n − k",
    scalars="sigma n k",
    matrices={"H": ["n", "n"], "eps": ["n", 1], "e": ["n", 1], "RSS": [1, 1]},
    random="eps e RSS",
    facts={
        "rss": "RSS = e'e",
        "residual": "e = (I - H) eps",
        "projection": _PROJECTION,
        "trace": "tr(H) = k",
        "errors": ["E(eps) = 0", "Var(eps) = sigma^2 I"],
    },
    assume="sigma > 0",
    goals="E(RSS) = (n - k) sigma^2",
    limit=2,
)

GAUSS_MARKOV = Theorem(
    title="No linear unbiased estimator beats least squares",
    scalars="sigma",
    matrices={
        "X": ["n", "k"],
        "D": ["k", "n"],
        "y": ["n", 1],
        "a": ["k", 1],
        "betahat": ["k", 1],
        "betatilde": ["k", 1],
    },
    random="y betahat betatilde",
    facts={
        "ols": "betahat = inv(X'X) X'y",
        "rival": "betatilde = (inv(X'X) X' + D) y",
        "unbiased": "D X = 0",
        "noise": "Var(y) = sigma^2 I",
    },
    assume="sigma > 0",
    invertible="X'X",
    goals="a' Var(betatilde) a >= a' Var(betahat) a",
    limit=2,
)

OMITTED_VARIABLE = Theorem(
    title="The bias from variables left out",
    matrices={
        "X": ["n", "k"],
        "Z": ["n", "m"],
        "y": ["n", 1],
        "eps": ["n", 1],
        "beta": ["k", 1],
        "gamma": ["m", 1],
        "betahat": ["k", 1],
    },
    random="y eps betahat",
    facts={
        "short": "betahat = inv(X'X) X'y",
        "model": "y = X beta + Z gamma + eps",
        "mean": "E(eps) = 0",
    },
    invertible="X'X",
    goals="E(betahat) = beta + inv(X'X) X'Z gamma",
    limit=2,
)

LEAVE_ONE_OUT = Theorem(
    title="The leave-one-out residual, without refitting",
    scalars="v h e d",
    matrices={"X": ["n", "k"], "y": ["n", 1], "x": ["k", 1], "b": ["k", 1], "c": ["k", 1]},
    facts={
        "all": "X'X b = X'y",
        "others": "(X'X - x x') c = X'y - x v",
        "residuals": ["e = v - x'b", "d = v - x'c"],
        "leverage": "h = x' inv(X'X) x",
    },
    assume="h < 1",
    invertible=["X'X", "X'X - x x'"],
    goals="d = e/(1 - h)",
    limit=2,
)

ADJUSTED_R2_AND_F = Theorem(
    title="Adjusted R² rises exactly when F > 1",
    scalars="A0 A1 F RSS0 RSS1 TSS n k q",
    facts={
        "small": "A0 = 1 - (RSS0/(n - k + q))/(TSS/(n - 1))",
        "large": "A1 = 1 - (RSS1/(n - k))/(TSS/(n - 1))",
        "F": "F = ((RSS0 - RSS1)/q)/(RSS1/(n - k))",
    },
    assume=["q > 0", "k > 1", "n > k", "RSS1 > 0", "TSS > 0", "A1 < 1"],
    goals="A1 - A0 = q*(1 - A1)*(F - 1)/(n - k + q)",
    limit=2,
)

VARIANCE_MLE = Theorem(
    title="The likelihood's estimate of σ²",
    scalars="l s2 RSS n pi",
    functions={"l": "s2"},
    facts={
        "likelihood": "l = -(n/2)*log(2*pi) - (n/2)*log(s2) - RSS/(2*s2)",
        "maximum": "diff(l, s2) = 0",
    },
    assume=["n > 0", "s2 > 0", "RSS > 0", "pi > 0"],
    goals="s2 = RSS/n",
    latex=_L | {"s2": r"\hat{\sigma}^2"},
)

BIAS_VARIANCE = Theorem(
    title="Mean squared error = bias² + variance",
    scalars="theta m MSE",
    random="T",
    facts={
        "mse": "MSE = E((T - theta)^2)",
        "mean": "m = E(T)",
        "variance": "Var(T) = E((T - m)^2)",
    },
    laws="linearity",
    goals="MSE = (m - theta)^2 + Var(T)",
    limit=2,
)

RIDGE_MATRIX = Theorem(
    title="Ridge, in matrices",
    scalars="S lambda",
    matrices={"Z": ["n", "p"], "y": ["n", 1], "b": ["p", 1]},
    functions={"S": "b"},
    facts={"penalized": "S = (y - Z b)'(y - Z b) + lambda b'b", "flat": "diff(S, b) = 0"},
    assume="lambda > 0",
    invertible="Z'Z + lambda I",
    goals="b = inv(Z'Z + lambda I) Z'y",
    latex=_B,
)

LOGIT_INVERSE = Theorem(
    title="From the log-odds back to the probability",
    scalars="p z",
    facts={"logit": "log(p/(1 - p)) = z"},
    assume="0 < p < 1",
    goals="p = 1/(1 + exp(-z))",
)

ODDS_RATIO = Theorem(
    title="One more unit multiplies the odds by exp(β₁)",
    scalars="p0 p1 beta0 beta1 x OR",
    facts={
        "before": "log(p0/(1 - p0)) = beta0 + beta1*x",
        "after": "log(p1/(1 - p1)) = beta0 + beta1*(x + 1)",
        "ratio": "OR = (p1/(1 - p1))/(p0/(1 - p0))",
    },
    assume=["0 < p0 < 1", "0 < p1 < 1", "OR > 0"],
    goals="OR = exp(beta1)",
    limit=2,
)

LOGISTIC_SCORE = Theorem(
    title="The score equations of logistic regression",
    scalars="l b0 b1",
    sequences={"n": "x_i y_i eta_i p_i"},
    functions={"l": "b0 b1", "eta_i": "b0 b1", "p_i": "b0 b1"},
    facts={
        "likelihood": "l = sum(y_i*log(p_i) + (1 - y_i)*log(1 - p_i))",
        "model": ["p_i = 1/(1 + exp(-eta_i))", _LINEAR_PREDICTOR],
        "maximum": _AT_MAXIMUM,
    },
    assume="0 < p_i < 1",
    goals=["sum(y_i - p_i) = 0", "sum(x_i*(y_i - p_i)) = 0"],
    limit=2,
    latex=_L | _LINE,
)

POISSON_SCORE = Theorem(
    title="The score equations of Poisson regression",
    scalars="l b0 b1",
    sequences={"n": "x_i y_i eta_i mu_i"},
    functions={"l": "b0 b1", "eta_i": "b0 b1", "mu_i": "b0 b1"},
    facts={
        "likelihood": "l = sum(y_i*log(mu_i) - mu_i)",
        "model": ["mu_i = exp(eta_i)", _LINEAR_PREDICTOR],
        "maximum": _AT_MAXIMUM,
    },
    assume="mu_i > 0",
    goals=["sum(y_i - mu_i) = 0", "sum(x_i*(y_i - mu_i)) = 0"],
    limit=2,
    latex=_L | _LINE,
)
