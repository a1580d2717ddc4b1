"""Clusters' parameters over the user's own columns, with NaN where one does not apply."""

from itertools import accumulate, pairwise, starmap

import numpy as np

from dimmix.data.schema import Schema, are_numbers
from dimmix.families.base import Block, Family

Parameters = dict[str, np.ndarray]


def unpack_parameters(family: Family, schema: Schema, stored: np.ndarray) -> Parameters:
    """``stored`` has the core's stored form along its last axis."""
    lead, width = stored.shape[:-1], len(schema.names)
    unpacked = [
        (block.columns, simple._unpack(stored[..., place], block.scales))
        for simple, block, place in stored_parts(family, schema)
    ]
    result: Parameters = {}
    for columns, parameters in unpacked:
        for name, values in (parameters | _moments(parameters, schema, columns)).items():
            if name == "covariances":
                continue
            rest = max(other.get(name, values).shape[len(lead) + 1 :] for _, other in unpacked)
            whole = result.setdefault(name, np.full((*lead, width, *rest), np.nan))
            if rest:
                whole[..., columns, :] = 0
                whole[..., columns, : values.shape[-1]] = values
            else:
                whole[..., columns] = values
    if "means" not in result:
        return result
    if any("covariances" in parameters for _, parameters in unpacked):
        result["covariances"] = _covariances(unpacked, result)
        _restore_relations(schema, result)
    del result["variances"]
    return result


def stored_parts(family: Family, schema: Schema) -> list[tuple[Family, Block, slice]]:
    """Each simple family, its columns, and where its parameters lie in the stored form."""
    parts = family._parts(schema.block())
    sizes = [simple._build(block).core.stored_size for simple, block in parts[:-1]]
    places = starmap(slice, pairwise([0, *accumulate(sizes), None]))
    return [(*part, place) for part, place in zip(parts, places, strict=True)]


def variances_of(means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    return covariances if covariances.ndim == means.ndim else covariances.diagonal(0, -2, -1)


def _moments(parameters: Parameters, schema: Schema, columns: np.ndarray) -> Parameters:
    if "covariances" in parameters:
        return {"variances": variances_of(parameters["means"], parameters["covariances"])}
    if "rates" in parameters:
        return {"means": parameters["rates"], "variances": parameters["rates"]}
    if "probabilities" not in parameters:
        return {}
    probabilities = parameters["probabilities"]
    values = np.zeros(probabilities.shape[-2:])
    for at, column in enumerate(columns):
        levels = schema.levels[column] or []
        values[at, : len(levels)] = levels if are_numbers(levels) else np.nan
    means = (probabilities * values).sum(axis=-1)
    return {"means": means, "variances": (probabilities * (values - means[..., None]) ** 2).sum(-1)}


def _covariances(unpacked: list[tuple[np.ndarray, Parameters]], result: Parameters) -> np.ndarray:
    """Full if any block's are; columns of different blocks are then uncorrelated."""
    variances = result["variances"]
    full = [
        (columns, parameters["covariances"])
        for columns, parameters in unpacked
        if np.ndim(parameters.get("covariances", 0)) > variances.ndim
    ]
    if not full:
        return variances
    covariances = np.zeros((*variances.shape, variances.shape[-1]))
    every = np.arange(variances.shape[-1])
    covariances[..., every, every] = variances
    for columns, block in full:
        covariances[..., columns[:, None], columns] = block
    return covariances


def _restore_relations(schema: Schema, result: Parameters) -> None:
    means, covariances = result["means"], result["covariances"]
    for relation in schema.relations:
        column, sources, slopes = relation.column, relation.sources, relation.slopes
        means[..., column] = relation.apply(means)
        if covariances.ndim == means.ndim:
            covariances[..., column] = covariances[..., sources] @ slopes**2
            continue
        cross = covariances[..., sources] @ slopes
        cross[..., column] = cross[..., sources] @ slopes
        covariances[..., column, :] = covariances[..., :, column] = cross
