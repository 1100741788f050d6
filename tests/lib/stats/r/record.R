# Record R's values in values.json, so that the tests need no R. From the project's root:
#   Rscript tests/lib/stats/r/record.R
# It needs car, MASS, glmnet, lmtest, leaps and jsonlite. simulated.csv is a simulated,
# unbalanced design with correlated columns.

here <- "tests/lib/stats/r"
load_set <- function(name) {
  folder <- if (name == "simulated") here else "lib/linlab/datasets"
  d <- read.csv(file.path(folder, paste0(name, ".csv")), stringsAsFactors = TRUE, na.strings = "")
  if (name == "warpbreaks") d$tension <- factor(d$tension, c("L", "M", "H"))
  d
}
# Per-row values are recorded for the first rows only, to keep the file small.
first <- function(values) unname(head(values, 25))
plain <- function(values) unname(as.matrix(values))
terms_of <- function(fit) I(attr(terms(fit), "term.labels"))

linear <- function(set, formula, ours = formula) {
  d <- load_set(set)
  fit <- lm(as.formula(formula), d)
  s <- summary(fit)
  new <- d[1:4, ]
  out <- list(
    set = set, formula = ours,
    values = list(
      coef = coef(s)[, 1], se = coef(s)[, 2], t = coef(s)[, 3], p = coef(s)[, 4],
      cov = plain(vcov(fit)), r2 = s$r.squared, adj_r2 = s$adj.r.squared, sigma = s$sigma,
      f = s$fstatistic[[1]], df_resid = fit$df.residual, rss = deviance(fit),
      f_p = pf(s$fstatistic[[1]], s$fstatistic[[2]], s$fstatistic[[3]], lower.tail = FALSE),
      loglik = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit)
    ),
    rows = lapply(list(
      fitted = fitted(fit), residuals = resid(fit), leverage = hatvalues(fit),
      standardized = rstandard(fit), studentized = rstudent(fit), cooks = cooks.distance(fit)
    ), first),
    confint = plain(confint(fit, level = 0.9)),
    confidence = plain(predict(fit, new, interval = "confidence", level = 0.9)),
    prediction = plain(predict(fit, new, interval = "prediction", level = 0.9)),
    anova = plain(anova(fit)),
    shapiro_wilk = unlist(shapiro.test(resid(fit))[c("statistic", "p.value")]),
    durbin_watson = unlist(lmtest::dwtest(fit, iterations = 100)[c("statistic", "p.value")])
  )
  if (attr(terms(fit), "intercept")) {
    out$anova2 <- plain(car::Anova(fit, type = 2))
    out$breusch_pagan <- unlist(lmtest::bptest(fit)[c("statistic", "p.value")])
  }
  out
}

generalized <- function(set, formula, family) {
  d <- na.omit(load_set(set))
  tight <- glm.control(1e-14, 100)
  fit <- glm(as.formula(formula), family, d, control = tight)
  # R's standard errors use the weights of the iteration before the last, so go round again.
  fit <- glm(as.formula(formula), family, d, control = tight, start = coef(fit))
  s <- coef(summary(fit))
  link <- predict(fit, d[1:4, ], se.fit = TRUE)
  out <- list(
    set = set, formula = formula, family = family,
    values = list(
      coef = s[, 1], se = s[, 2], z = s[, 3], p = s[, 4], deviance = fit$deviance,
      null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit), loglik = c(logLik(fit)),
      dispersion = sum(resid(fit, "pearson")^2) / fit$df.residual
    ),
    rows = lapply(
      list(fitted = fitted(fit), residuals = resid(fit), pearson = resid(fit, "pearson")), first
    ),
    ratios = plain(exp(cbind(coef(fit), confint.default(fit)))),
    confidence = plain(fit$family$linkinv(link$fit + outer(link$se.fit, qnorm(c(.5, .025, .975))))),
    anova = plain(anova(fit, test = "Chisq")[-1, c(1, 2, 5)]),
    anova2 = plain(car::Anova(fit)[, c(2, 1, 3)])
  )
  if (family == "binomial") {
    scores <- split(fitted(fit), fit$y)
    w <- wilcox.test(scores[[2]], scores[[1]], exact = FALSE)$statistic
    out$auc <- w[[1]] / prod(lengths(scores))
  }
  out
}

stepped <- function(set, formula, criterion, direction, family = NA) {
  d <- load_set(set)
  full <- if (is.na(family)) lm(as.formula(formula), d) else glm(as.formula(formula), family, d)
  start <- if (direction == "forward") update(full, . ~ 1) else full
  k <- if (criterion == "aic") 2 else log(nrow(d))
  fit <- step(start, formula(full), direction = direction, k = k, trace = 0)
  list(
    set = set, formula = formula, criterion = criterion, direction = direction, family = family,
    terms = terms_of(fit), score = AIC(fit, k = k), steps = nrow(fit$anova)
  )
}

numeric_model <- function(set, formula) {
  d <- load_set(set)
  fit <- lm(as.formula(formula), d)
  x <- model.matrix(fit)[, -1]
  y <- model.response(model.frame(fit))
  best <- summary(leaps::regsubsets(x, y, nvmax = ncol(x)))
  small <- update(fit, reformulate(colnames(x)[1], "."))
  ridges <- c(100, 3, 0.01)
  lassos <- sd(y) * c(0.5, 0.1, 0.02)
  folds <- seq_along(y) %% 4 + 1
  cv <- glmnet::cv.glmnet(x, y, lambda = lassos, foldid = folds, thresh = 1e-24, maxit = 1e8)
  list(
    set = set, formula = formula, vif = car::vif(fit),
    partial_f = unlist(anova(small, fit)[2, c("F", "Df", "Pr(>F)")]),
    subsets = lapply(seq_len(ncol(x)), function(q) I(colnames(x)[best$which[q, -1]])),
    criteria = best[c("rss", "rsq", "adjr2", "cp")],
    ridges = ridges, ridge = plain(coef(MASS::lm.ridge(y ~ x, lambda = ridges))),
    lassos = lassos, lasso = t(plain(coef(cv$glmnet.fit))),
    cv = cv[c("cvm", "cvsd", "lambda.min", "lambda.1se")],
    loo = boot::cv.glm(d, glm(as.formula(formula), data = d))$delta[1]
  )
}

pair <- function(set, x, y) {
  d <- load_set(set)
  test <- cor.test(d[[x]], d[[y]])
  list(
    set = set, x = x, y = y, covariance = cov(d[[x]], d[[y]]) * (1 - 1 / nrow(d)),
    test = unlist(test[c("estimate", "statistic", "parameter", "p.value", "conf.int")])
  )
}

one_way <- function(set, y, groups) {
  d <- load_set(set)
  fit <- lm(d[[y]] ~ d[[groups]])
  list(set = set, y = y, groups = groups, table = plain(anova(fit)), eta2 = summary(fit)$r.squared)
}

crossed <- function(counts) {
  test <- suppressWarnings(chisq.test(counts, correct = FALSE))
  list(
    counts = plain(unclass(counts)), test = unlist(test[c("statistic", "parameter", "p.value")]),
    expected = plain(test$expected), contributions = plain(unclass(test$residuals^2))
  )
}

credit <- load_set("credit")
searched <- "y ~ a * f + b + c + d + e + g + f:g"
values <- list(
  version = R.version.string,
  linear = list(
    linear("duncan", "prestige ~ income + education"),
    linear("prestige", "prestige ~ education + log(income) * type"),
    linear("delivery", "log(delTime) ~ log(n.prod) + poly(distance, 2)"),
    linear("elecdaily", "Demand ~ Temperature + I(Temperature^2) + WorkDay"),
    linear("icecream", "cons ~ scale(temp) + price + income"),
    linear("cement", "y ~ ."),
    linear("cloth", "y ~ 0 + x"),
    linear("warpbreaks", "breaks ~ wool * relevel(tension, 'M')", "breaks ~ wool * C(tension, ref='M')"),
    linear("simulated", "y ~ b + f * g + a"),
    linear("simulated", "y ~ a * f * g"),
    linear("simulated", "y ~ 0 + f + g + f:a"),
    linear("simulated", "y ~ g + g:f + a:b")
  ),
  generalized = list(
    generalized("credit", "Status ~ Seniority + Home + Records * Income + log(Amount)", "binomial"),
    generalized("simulated", "won ~ a + f + g", "binomial"),
    generalized("simulated", "k ~ a * g + f + offset(log(t))", "poisson"),
    generalized("warpbreaks", "breaks ~ wool * tension", "poisson"),
    generalized("cloth", "y ~ log(x)", "poisson")
  ),
  stepwise = list(
    stepped("cement", "y ~ x1 + x2 + x3 + x4", "aic", "backward"),
    stepped("cement", "y ~ x1 + x2 + x3 + x4", "bic", "forward"),
    stepped("simulated", searched, "aic", "both"),
    stepped("simulated", searched, "bic", "both"),
    stepped("simulated", searched, "aic", "forward"),
    stepped("simulated", "won ~ a + b + c + f + g", "aic", "both", "binomial")
  ),
  numeric = list(
    numeric_model("cement", "y ~ x1 + x2 + x3 + x4"),
    numeric_model("prestige", "prestige ~ education + income + women"),
    numeric_model("simulated", "y ~ a + b + c + d + e + t")
  ),
  pairs = list(pair("pottery", "Al", "Fe"), pair("simulated", "t", "y")),
  one_way = list(
    one_way("pottery", "Al", "Site"), one_way("singer", "height", "voice.part"),
    one_way("simulated", "y", "f")
  ),
  tables = list(
    crossed(as.matrix(load_set("no2")[, -1])), crossed(table(credit$Status, credit$Records)),
    crossed(table(credit$Marital, credit$Job))
  )
)
# A line for each case keeps the file's diffs readable.
json <- function(value) jsonlite::toJSON(value, digits = I(13), auto_unbox = TRUE, na = "null")
section <- function(name) {
  cases <- paste(sapply(values[[name]], json), collapse = ",\n")
  sprintf('"%s": [\n%s\n]', name, cases)
}
writeLines(c("{", paste(sapply(names(values), section), collapse = ",\n"), "}"), file.path(here, "values.json"))
