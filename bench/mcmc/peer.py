"""emcee on a target with a vectorised density. Reads its job from standard input, and prints seconds and effective size."""

import json
import sys
import time

import emcee
import numpy as np

job = json.load(sys.stdin)
if "precision" in job:
    size = round(len(job["precision"]) ** 0.5)
    precision = np.reshape(job["precision"], (size, size))

    def log_density(x):
        return -0.5 * np.einsum("ij,ij->i", x @ precision, x)

else:
    size = 10
    effect = np.array([28, 8, -3, 7, -1, 1, 18, 12])
    error = np.array([15, 10, 16, 11, 9, 11, 10, 18])

    def log_density(x):
        mu, tau, z = x[:, 0], np.exp(x[:, 1]), x[:, 2:]
        miss = (effect - mu[:, None] - tau[:, None] * z) / error
        return x[:, 1] - mu**2 / 50 - np.log1p(tau**2 / 25) - 0.5 * (z**2 + miss**2).sum(axis=1)


walkers, steps, thin = job["walkers"], job["steps"], job["thin"]
np.random.seed(job["seed"])
sampler = emcee.EnsembleSampler(walkers, size, log_density, vectorize=True)
started = time.perf_counter()
sampler.run_mcmc(np.random.uniform(-2, 2, (walkers, size)), steps // thin, thin_by=thin)
seconds = time.perf_counter() - started
# A fifth is warm-up. The estimate of the autocorrelation time errs low in a run this short, which favours emcee.
kept = sampler.get_chain(discard=steps // thin // 5)
slowest = emcee.autocorr.integrated_time(kept, tol=0).max()
print(json.dumps({"seconds": seconds, "effective": walkers * len(kept) / slowest}))
