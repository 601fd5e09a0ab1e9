"""Times one job in pyAgrum and prints JSON. It is a process of its own, so that it can be stopped.

python pyagrum_peer.py JOB MODEL QUESTION_AS_JSON
"""

import json
import sys
from typing import Any

import pyagrum as gum
from harness import time_call


def engine(network: Any, evidence: dict[str, str], targets: list[str]) -> Any:
    inference = gum.LazyPropagation(network)
    inference.setNumberOfThreads(1)
    inference.setEvidence(evidence)
    if targets:
        inference.setTargets(set(targets))
    return inference


def posteriors(network: Any, evidence: dict[str, str], variables: list[str]) -> Any:
    inference = engine(network, evidence, [])
    inference.makeInference()
    return [inference.posterior(name) for name in variables]


def pairs(network: Any, evidence: dict[str, str], variables: list[str]) -> Any:
    """P(H, G) with the evidence and without, for the first state of each variable.

    One propagation for each hypothesis is far quicker than one joint target for each pair.
    """
    joints = []
    for findings in (evidence, {}):
        inference = engine(network, findings, variables)
        alone = [inference.posterior(name)[0] for name in variables]
        for i, name in enumerate(variables[:-1]):
            if alone[i] == 0:
                joints += [0.0] * len(variables[i + 1 :])
                continue
            inference.addEvidence(name, 0)
            joints += [alone[i] * inference.posterior(other)[0] for other in variables[i + 1 :]]
            inference.eraseEvidence(name)
    return joints


def marginal_map(network: Any, evidence: dict[str, str], variables: list[str]) -> Any:
    inference = engine(network, evidence, [])
    inference.eraseAllTargets()
    inference.addJointTarget(set(variables))
    return [inference.jointPosterior(set(variables)).max()]


def main() -> None:
    job, path, question = sys.argv[1:]
    gum.setNumberOfThreads(1)
    if job == "load":
        seconds, network = time_call(lambda: gum.loadBN(path))
        values = [network.size()]
    else:
        network = gum.loadBN(path)
        call = {"posteriors": posteriors, "pairs": pairs, "map": marginal_map}[job]
        asked = json.loads(question)
        seconds, values = time_call(lambda: call(network, **asked))
        if job == "posteriors":
            values = [table[0] for table in values]
    print(json.dumps({"seconds": seconds, "values": values}))


if __name__ == "__main__":
    main()
