"""The theorems that the course sets."""

from linlab.proofs.theorem import Theorem

_MEANS = ["xbar = sum(x_i)/n", "ybar = sum(y_i)/n"]
_SXX = "Sxx = sum((x_i - xbar)^2)"
_SXY = "Sxy = sum((x_i - xbar)*(y_i - ybar))"
_SYY = "Syy = sum((y_i - ybar)^2)"
_SLOPE = "b1 = Sxy/Sxx"
_INTERCEPT = "b0 = ybar - b1*xbar"
_CORRELATION = "rho = Sxy/sqrt(Sxx*Syy)"
_OLS = "betahat = inv(X'X) X'y"

_B0 = {"b0": r"\hat{\beta}_0"}
_B1 = {"b1": r"\hat{\beta}_1"}
_RHO = {"rho": r"\hat{\rho}"}
_S2 = {"s2": r"\hat{\sigma}^2"}

WARM_UP = Theorem(
    title="Deviations from the mean add up to zero",
    scalars="xbar",
    sequences={"n": "x_i"},
    facts={"mean": "xbar = sum(x_i)/n"},
    laws="linearity",
    goals="sum(x_i - xbar) = 0",
)

VARIANCE_SHORTCUT = Theorem(
    title="The variance is the mean of the square less the square of the mean",
    scalars="mu",
    random="X",
    facts={"variance": "Var(X) = E((X - mu)^2)", "mean": "mu = E(X)"},
    laws="linearity",
    goals="Var(X) = E(X^2) - E(X)^2",
)

COVARIANCE_SHORTCUT = Theorem(
    title="The covariance is the mean of the product less the product of the means",
    scalars="mu_X mu_Y",
    random="X Y",
    facts={
        "covariance": "Cov(X, Y) = E((X - mu_X)*(Y - mu_Y))",
        "means": ["mu_X = E(X)", "mu_Y = E(Y)"],
    },
    laws="linearity",
    goals="Cov(X, Y) = E(X*Y) - E(X)*E(Y)",
)

BETWEEN_WITHIN = Theorem(
    title="Total = between + within, for two groups",
    scalars="xbar ybar m TSS BSS WSS",
    sequences={"n1": "x_i", "n2": "y_j"},
    facts={
        "total": "TSS = sum((x_i - m)^2) + sum((y_j - m)^2)",
        "between": "BSS = n1*(xbar - m)^2 + n2*(ybar - m)^2",
        "within": "WSS = sum((x_i - xbar)^2) + sum((y_j - ybar)^2)",
        "means": ["xbar = sum(x_i)/n1", "ybar = sum(y_j)/n2"],
        "overall": "m = (sum(x_i) + sum(y_j))/(n1 + n2)",
    },
    goals="TSS = BSS + WSS",
    limit=2,
)

NORMAL_EQUATIONS = Theorem(
    title="Solving the normal equations",
    scalars="b0 b1 xbar ybar Sxx Sxy",
    sequences={"n": "x_i y_i"},
    facts={
        "N0": "sum(y_i - b0 - b1*x_i) = 0",
        "N1": "sum(x_i*(y_i - b0 - b1*x_i)) = 0",
        "means": _MEANS,
        "Sxx": _SXX,
        "Sxy": _SXY,
    },
    assume=["n > 2", "Sxx > 0"],
    goals=[_SLOPE, _INTERCEPT],
    limit=2,
    latex=_B0 | _B1,
)

SLOPE_RHO = Theorem(
    title="The slope is the correlation, rescaled",
    scalars="b1 rho s_x s_y Sxx Syy Sxy n",
    facts={
        "slope": _SLOPE,
        "corr": _CORRELATION,
        "sd": ["s_x = sqrt(Sxx/(n - 1))", "s_y = sqrt(Syy/(n - 1))"],
    },
    assume=["n > 2", "Sxx > 0", "Syy > 0", "s_x > 0", "s_y > 0"],
    goals="b1 = rho*s_y/s_x",
    latex=_B1 | _RHO,
)

RSS_RHO = Theorem(
    title="What the line leaves unexplained",
    scalars="RSS b0 b1 rho xbar ybar Sxx Syy Sxy",
    sequences={"n": "x_i y_i"},
    facts={
        "rss": "RSS = sum((y_i - b0 - b1*x_i)^2)",
        "intercept": _INTERCEPT,
        "slope": _SLOPE,
        "means": _MEANS,
        "sums": [_SXX, _SYY, _SXY],
        "corr": _CORRELATION,
    },
    assume=["n > 2", "Sxx > 0", "Syy > 0"],
    goals="RSS = Syy*(1 - rho^2)",
    limit=2,
    latex=_B0 | _B1 | _RHO,
)

TEST_EQUIVALENCE = Theorem(
    title="The test of the slope and the test of the correlation are one test",
    scalars="t_slope t_corr b1 rho s2 RSS Sxx Syy n",
    facts={
        "t_slope": "t_slope = b1/sqrt(s2/Sxx)",
        "t_corr": "t_corr = rho/sqrt((1 - rho^2)/(n - 2))",
        "s2": "s2 = RSS/(n - 2)",
        "rss": "RSS = Syy*(1 - rho^2)",
        "link": "b1 = rho*sqrt(Syy/Sxx)",
    },
    assume=["n > 2", "Sxx > 0", "Syy > 0", "RSS > 0", "s2 > 0", "-1 < rho < 1"],
    goals="t_slope = t_corr",
    limit=2,
    latex=_B1 | _RHO | _S2,
)

MATRIX_TO_SIMPLE = Theorem(
    title="With one predictor, the matrix formula gives the slope and the intercept",
    scalars="b0 b1 xbar ybar Sxx Sxy",
    sequences={"n": "x_i y_i"},
    matrices={"X": ["n", 2], "y": ["n", 1]},
    notation={"betahat": "[[b0], [b1]]"},
    facts={
        "design": ["X = rows(1, x_i)", "y = rows(y_i)"],
        "ols": _OLS,
        "means": _MEANS,
        "Sxx": _SXX,
        "Sxy": _SXY,
    },
    assume=["n > 2", "Sxx > 0", "det(X'X) > 0"],
    goals=[_SLOPE, _INTERCEPT],
    limit=2,
    latex=_B0 | _B1,
)

BETA_MOMENTS = Theorem(
    title="The mean and the variance of the least-squares estimator",
    scalars="sigma",
    matrices={
        "X": ["n", "k"],
        "y": ["n", 1],
        "eps": ["n", 1],
        "beta": ["k", 1],
        "betahat": ["k", 1],
    },
    random="y eps betahat",
    facts={
        "ols": _OLS,
        "model": "y = X beta + eps",
        "mean": "E(eps) = 0",
        "noise": "Var(eps) = sigma^2 I",
    },
    assume="sigma > 0",
    invertible="X'X",
    goals=["E(betahat) = beta", "Var(betahat) = sigma^2 inv(X'X)"],
    limit=2,
)

HAT_MATRIX = Theorem(
    title="The hat matrix is symmetric and idempotent",
    matrices={"X": ["n", "k"], "H": ["n", "n"]},
    facts={"hat": "H = X inv(X'X) X'"},
    laws="transpose inverse",
    invertible="X'X",
    goals=["H' = H", "H H = H"],
)

SUMS_OF_SQUARES = Theorem(
    title="Total = explained + residual",
    scalars="TSS ESS RSS ybar",
    sequences={"n": "y_i yhat_i e_i"},
    facts={
        "TSS": "TSS = sum((y_i - ybar)^2)",
        "ESS": "ESS = sum((yhat_i - ybar)^2)",
        "RSS": "RSS = sum(e_i^2)",
        "residual": "e_i = y_i - yhat_i",
        "balanced": "sum(e_i) = 0",
        "orthogonal": "sum(e_i*yhat_i) = 0",
        "mean": "ybar = sum(y_i)/n",
    },
    goals="TSS = ESS + RSS",
    limit=2,
)

F_IS_T_SQUARED = Theorem(
    title="With one predictor, F is the square of t",
    scalars="F t ESS RSS s2 b0 b1 xbar ybar Sxx",
    sequences={"n": "x_i yhat_i"},
    facts={
        "F": "F = ESS/(RSS/(n - 2))",
        "t": "t = b1/sqrt(s2/Sxx)",
        "s2": "s2 = RSS/(n - 2)",
        "ESS": "ESS = sum((yhat_i - ybar)^2)",
        "fitted": "yhat_i = b0 + b1*x_i",
        "intercept": _INTERCEPT,
        "mean": _MEANS[0],
        "Sxx": _SXX,
    },
    assume=["n > 2", "Sxx > 0", "RSS > 0", "s2 > 0"],
    goals="F = t^2",
    limit=2,
    latex=_B0 | _B1 | _S2,
)

ADJUSTED_R2 = Theorem(
    title="Adjusted R² compares two estimates of variance",
    scalars="R2adj R2 s2 s_y TSS ESS RSS n p",
    facts={
        "adjusted": "R2adj = 1 - (1 - R2)*(n - 1)/(n - p - 1)",
        "R2": "R2 = ESS/TSS",
        "split": "TSS = ESS + RSS",
        "s2": "s2 = RSS/(n - p - 1)",
        "sd": "s_y = sqrt(TSS/(n - 1))",
    },
    assume=["p > 0", "n > p + 1", "TSS > 0", "RSS > 0", "ESS >= 0", "s_y > 0"],
    goals="R2adj = 1 - s2/s_y^2",
    limit=2,
    latex={"R2": "R^2", "R2adj": r"R^2_{\mathrm{adj}}"} | _S2,
)

RIDGE_ONE_VARIABLE = Theorem(
    title="With one centred variable, ridge shrinks the least-squares slope",
    scalars="b_ridge b_ols lambda Sxx Sxy",
    sequences={"n": "x_i y_i"},
    facts={
        "ridge": "-2*sum(x_i*(y_i - b_ridge*x_i)) + 2*lambda*b_ridge = 0",
        "ols": "b_ols = Sxy/Sxx",
        "sums": ["Sxx = sum(x_i^2)", "Sxy = sum(x_i*y_i)"],
    },
    assume=["Sxx > 0", "lambda > 0"],
    goals="b_ridge = Sxx/(Sxx + lambda)*b_ols",
    latex={"b_ridge": r"\hat{\beta}_{\mathrm{ridge}}", "b_ols": r"\hat{\beta}_{\mathrm{ols}}"},
)
