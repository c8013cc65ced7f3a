# The R peers for fitting.py. Reads one request per line and answers with numbers.
suppressMessages({ library(mclust); library(mixtools) })

seconds <- function(work, repeats) {
  min(replicate(repeats, { began <- Sys.time(); work(); as.numeric(Sys.time() - began, units = "secs") }))
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  words <- strsplit(line, "\t")[[1]]
  x <- readBin(words[2], "double", file.size(words[2]) / 8)
  k <- as.integer(words[3])
  repeats <- as.integer(words[4])
  means <- as.numeric(words[-(1:4)])
  if (words[1] == "meV") {
    z <- sapply(means, function(mean) dnorm(x, mean, 1.5))
    z <- z / rowSums(z)
    time <- seconds(function() fit <<- meV(x, z, control = emControl(tol = 0, itmax = 40), warn = FALSE), repeats)
    time <- time * 40 / abs(attr(fit, "info")[["iterations"]])
  } else if (words[1] == "normalmixEM") {
    run <- function() fit <<- normalmixEM(x, rep(1 / k, k), means, rep(1.5, k), epsilon = 1e-300, maxit = 40)
    invisible(capture.output(time <- seconds(run, repeats)))
    time <- time * 40 / (length(fit$all.loglik) - 1)
  } else {
    fit <- Mclust(x, G = k, modelNames = "V", verbose = FALSE)
    time <- seconds(function() MclustBootstrap(fit, nboot = 1000, verbose = FALSE), repeats)
  }
  cat(time, "\n")
  flush(stdout())
}
