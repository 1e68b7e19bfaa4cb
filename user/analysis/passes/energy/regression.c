// SPDX-License-Identifier: GPL-2.0
/*
 * There are only a few kinds of usage, so every subset of them is fitted by ordinary least squares.
 * Discarding fits with a negative price solves the non-negative problem exactly, and comparing the
 * rest decides which kinds are worth a price.
 */
#include "analysis/passes/energy/regression.h"

#include <math.h>

#define FLOOR NR_FITTED_USES /* the index of the constant term */
#define NR_TERMS (NR_FITTED_USES + 1)
/* With as many terms as observations any fit is perfect, so demand this many more. */
#define SPARE_OBSERVATIONS 2
/* If elimination shrinks a pivot to this share, its term is a combination of the other terms. */
#define MIN_PIVOT 1e-9
/*
 * A relative error that is added to every residual. No meter is more precise, so a fit that comes
 * closer than this must not score better for it.
 */
#define METER_ERROR 2e-4
#define MIN_OBSERVATIONS 4
#define MIN_BUSY_RANGE 0.1 /* CPUs */
#define MIN_WAKEUP_RANGE 200 /* a second */
#define MIN_EXPLAINED_ALONE 0.9 /* a fit this good is believed however steady the load was */

/*
 * A fit's score is the Bayesian information criterion plus this penalty for each of its terms. The
 * terms often rise and fall together, so the penalties differ: the simplest explanation wins.
 */
static const double penalties[NR_FITTED_USES] = {
	[USE_BUSY] = 2,	 [USE_WAKEUPS] = 3, [USE_CYCLES] = 5,
	[USE_CUBED] = 6, [USE_SHALLOW] = 7, [USE_BUSY_ON_TYPE... NR_FITTED_USES - 1] = 4,
};

/* The normal equations; the last column is the energy. */
struct equations {
	double sums[NR_TERMS][NR_TERMS + 1];
};

static void add_observation(struct equations *equations, const struct observation *observation)
{
	double values[NR_TERMS + 1];

	memcpy(values, observation->usage.of, NR_FITTED_USES * sizeof(double));
	values[FLOOR] = observation->seconds;
	values[NR_TERMS] = observation->joules;
	for (int row = 0; row < NR_TERMS; row++)
		for (int column = 0; column <= NR_TERMS; column++)
			equations->sums[row][column] += values[row] * values[column];
}

/*
 * Solves for the terms in a bit mask, by Gauss-Jordan elimination. False if they depend on each
 * other, or if a price comes out negative.
 */
static bool solve(const struct equations *equations, u32 terms, struct prices *prices)
{
	struct equations work = *equations;

	*prices = (struct prices){ 0 };
	for (int pivot = 0; pivot < NR_TERMS; pivot++) {
		if (!(terms >> pivot & 1))
			continue;
		if (work.sums[pivot][pivot] <= MIN_PIVOT * equations->sums[pivot][pivot])
			return false;
		for (int row = 0; row < NR_TERMS; row++) {
			const double factor = work.sums[row][pivot] / work.sums[pivot][pivot];

			for (int column = 0; row != pivot && column <= NR_TERMS; column++)
				work.sums[row][column] -= factor * work.sums[pivot][column];
		}
	}
	for (int term = 0; term < NR_TERMS; term++) {
		double *price = term == FLOOR ? &prices->floor_watts : &prices->joules_per[term];

		if (terms >> term & 1)
			*price = work.sums[term][NR_TERMS] / work.sums[term][term];
		if (*price < 0)
			return false;
	}
	return true;
}

static double squared_error(const struct observation *observations, size_t count,
			    const struct prices *prices)
{
	double sum = DBL_MIN;

	for (size_t i = 0; i < count; i++) {
		const struct observation *seen = &observations[i];
		const double error = seen->joules - prices->floor_watts * seen->seconds -
				     price_of(prices, &seen->usage);

		sum += error * error + METER_ERROR * METER_ERROR * seen->joules * seen->joules;
	}
	return sum;
}

double fit_prices(const struct observation *observations, size_t count, struct prices *prices)
{
	struct equations equations = { 0 };
	double floor_error, best_error, best_score = 0;

	for (size_t i = 0; i < count; i++)
		add_observation(&equations, &observations[i]);
	solve(&equations, 1U << FLOOR, prices);
	floor_error = squared_error(observations, count, prices);
	best_error = floor_error;

	for (u32 uses = 1; uses < 1U << NR_FITTED_USES; uses++) {
		const size_t nr_terms = __builtin_popcount(uses) + 1;
		struct prices tried;
		double error, score;

		if (count < nr_terms + SPARE_OBSERVATIONS ||
		    (!solve(&equations, uses | 1U << FLOOR, &tried) &&
		     !solve(&equations, uses, &tried)))
			continue;
		error = squared_error(observations, count, &tried);
		score = (double)(count - nr_terms + 1) * log(error / floor_error);
		for (int use = 0; use < NR_FITTED_USES; use++)
			score += uses >> use & 1 ? log((double)count) + penalties[use] : 0;
		if (score < best_score) {
			best_score = score;
			best_error = error;
			*prices = tried;
		}
	}
	return 1 - best_error / floor_error;
}

/* The highest rate of one kind of usage in any observation, less the lowest. */
static double range_of(const struct observation *observations, size_t count, enum use use)
{
	double least = G_MAXDOUBLE, most = 0;

	for (const struct observation *seen = observations; seen < observations + count; seen++) {
		least = MIN(least, seen->usage.of[use] / seen->seconds);
		most = MAX(most, seen->usage.of[use] / seen->seconds);
	}
	return most - least;
}

bool fit_is_grounded(const struct observation *observations, size_t count, double explained)
{
	return count >= MIN_OBSERVATIONS &&
	       (explained >= MIN_EXPLAINED_ALONE ||
		range_of(observations, count, USE_BUSY) >= MIN_BUSY_RANGE ||
		(explained > 0 && range_of(observations, count, USE_WAKEUPS) >= MIN_WAKEUP_RANGE));
}
