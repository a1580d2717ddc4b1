"""A point estimate of the features: the draws, aligned in order and in sign, then averaged."""

from dataclasses import dataclass

import numpy as np

from dimmix.posterior.features import FeatureDraw, FeaturePosterior

_MOST_DRAWS = 128
# Two features are the same one if both their loadings and their rows are this alike.
_LEAST_LIKENESS = 0.5
_LEAST_CORRELATION = 0.1
# A feature's sides are about even if each has this share of the rows.
_EVEN_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Match:
    """For each feature of a reference, its place in a draw."""

    draw: FeatureDraw
    places: np.ndarray  # -1 where the draw lacks it
    is_turned: np.ndarray  # whether the draw has its complement

    @classmethod
    def of(cls, draw: FeatureDraw, reference: FeatureDraw, *, may_turn: bool) -> "Match":
        from scipy.optimize import linear_sum_assignment

        ours, theirs = (one.components / reference.noise_scale for one in (reference, draw))
        likeness = 2 * ours @ theirs.T / np.add.outer((ours**2).sum(1), (theirs**2).sum(1))
        signs = np.sign(likeness) if may_turn else np.ones_like(likeness)
        likeness, correlation = signs * likeness, signs * _correlations(reference, draw, may_turn)
        is_alike = (likeness > _LEAST_LIKENESS) & (correlation > _LEAST_CORRELATION)
        pairs = linear_sum_assignment(is_alike * (likeness + correlation), maximize=True)
        features, found = (side[is_alike[pairs]] for side in pairs)
        places, is_turned = np.full(len(ours), -1), np.zeros(len(ours), dtype=bool)
        places[features], is_turned[features] = found, signs[features, found] < 0
        return cls(draw, places, is_turned)


@dataclass(frozen=True, eq=False)
class FeatureEstimate:
    components: np.ndarray  # (feature, column), by falling share
    intercept: np.ndarray
    shares: np.ndarray  # of the rows
    assignments: np.ndarray  # (row, feature)

    @classmethod
    def of(cls, posterior: FeaturePosterior, *, may_turn: bool) -> "FeatureEstimate":
        """``may_turn`` says that a feature and its complement are the same thing."""
        draws = [posterior._unpack(one) for one in posterior._spaced_snapshots(_MOST_DRAWS)]
        chain, reference = _reference(posterior)
        matches = [Match.of(draw, reference, may_turn=may_turn) for draw in draws]
        # Chains that disagree must not vote each other's features away, so one chain decides.
        found = np.array([match.places >= 0 for match in matches])
        lasting = np.split(found, posterior.n_chains)[chain].mean(axis=0) > 0.5
        matches = [match for match in matches if (match.places[lasting] >= 0).all()]
        matches = matches or [Match.of(reference, reference, may_turn=may_turn)]
        lasting &= matches[0].places >= 0
        return cls._average(matches, lasting, may_turn)

    @classmethod
    def _average(cls, matches: list[Match], kept: np.ndarray, may_turn: bool) -> "FeatureEstimate":
        n_rows, n_columns = matches[0].draw.n_rows, len(matches[0].draw.intercept)
        votes = np.zeros((kept.sum(), n_rows), dtype=np.uint16)
        components, middle = np.zeros((kept.sum(), n_columns)), np.zeros(n_columns)
        for match in matches:
            draw, places, is_turned = match.draw, match.places[kept], match.is_turned[kept, None]
            votes += draw.assignments.T[places] ^ is_turned
            components += np.where(is_turned, -1, 1) * draw.components[places] / len(matches)
            # The mean row is the same however a draw divides it between intercept and features.
            middle += (draw.intercept + draw.sizes / n_rows @ draw.components) / len(matches)
        shares = votes.mean(axis=1) / len(matches)
        if may_turn:
            is_even = np.minimum(shares, 1 - shares) > _EVEN_SHARE
            turned = np.where(is_even, components.sum(axis=1) < 0, shares > 0.5)
            components[turned] *= -1
            shares[turned], votes[turned] = 1 - shares[turned], len(matches) - votes[turned]
        order = np.argsort(-shares, kind="stable")
        return cls(
            components=components[order],
            intercept=middle - shares @ components if may_turn else np.zeros(n_columns),
            shares=shares[order],
            assignments=(2 * votes[order] > len(matches)).T.astype(np.intp, order="C"),
        )


def _reference(posterior: FeaturePosterior) -> tuple[int, FeatureDraw]:
    """The chain that fits best, and its best draw among those with its commonest count."""
    log_joints, kept = posterior.trace["log_joint"], posterior.kept_draws
    chain = int(log_joints.mean(axis=1).argmax())
    counts = posterior.trace["n_features"][chain]
    support = np.bincount(counts)[counts[kept]]
    best = np.lexsort([log_joints[chain, kept], support])[-1]
    return chain, posterior._unpack(posterior._snapshots[chain][best])


def _correlations(first: FeatureDraw, second: FeatureDraw, is_centred: bool) -> np.ndarray:
    """Between the two draws' columns of assignments; with no centring, their cosines."""
    both = np.zeros((len(first.bits), len(second.bits)))
    for feature, bits in enumerate(first.bits):
        both[feature] = np.bitwise_count(bits & second.bits).sum(axis=1)
    ours, theirs = first.sizes.astype(float), second.sizes.astype(float)
    if is_centred:
        both -= np.outer(ours, theirs) / first.n_rows
        ours, theirs = (sizes * (1 - sizes / first.n_rows) for sizes in (ours, theirs))
    return np.asarray(both / np.sqrt(np.outer(ours, theirs)).clip(min=1e-3))
