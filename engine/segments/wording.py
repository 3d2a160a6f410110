"""The segments' figures in words, for the window and the command alike."""

import math

import numpy as np

from engine.kernels.arrays import Longs
from engine.messages import say
from engine.model.tree import Tree
from engine.phrases import counted, percent, quoted, rate_text
from engine.segments.listing import Segments
from engine.statistics import ratio

MOST_NAMED = 8
PSI_WORDS = (0.1, "little"), (0.25, "somewhat"), (math.inf, "a lot")  # the customary limits


def choice_sentence(segments: Segments, places: Longs) -> str:
    """What these segments come to together."""
    tree, figures = segments.tree, segments.leading
    many = f"{len(places):,} segments" if len(places) > 1 else f"Segment {places[0] + 1}"
    if not (rows := figures.rows[places].sum()):
        return f"{many}: no rows."
    text = f"{many}: {counted(rows, 'row')}, {tree.target.level_phrase(figures.rate_of(places))}"
    if figures.is_expected:
        text += " expected"
    if (held := segments.holdout) and held.known[places].any():
        text += f" ({tree.target.level_text(held.rate_of(places))} held out)"
    text += f". That is {rate_text(figures.share[places].sum())} of the rows"
    if figures.has_gains:
        text += f" and {rate_text(figures.hit_share[places].sum())} of {tree.target.whole}"
    if tree.policy.payoffs:
        pays = "should pay" if figures.is_expected else "pays"
        text += f", and {pays} {tree.target.terms.text(figures.payoff[places].sum())}"
    return tree.grounds.with_weight(text + ".")


def overview_sentence(segments: Segments) -> str:
    tree, training = segments.tree, segments.training
    if tree.policy.payoffs:
        return tree.grounds.with_weight(payoff_sentence(segments))
    rate = tree.target.level_text(training.overall)
    rows = counted(training.rows.sum(), "training row" if segments.holdout else "row")
    count = counted(tree.leaf_count, "segment")
    if not tree.classes:
        level = tree.target.level_name
        of = "on" if tree.target.is_a_difference else "of"
        return tree.grounds.with_weight(f"{count}. The {level} {of} all {rows} is {rate}.")
    if tree.is_about_all_classes:
        count += f", those with most {tree.target.subject} first"
    return tree.grounds.with_weight(f"{count}. Of all {rows}, {rate} are {tree.target.subject}.")


def taken_sentence(segments: Segments) -> str:
    """Where the class of interest is the answer."""
    tree, training = segments.tree, segments.training
    is_taken = segments.is_acted_on & (training.rows > 0)
    share = rate_text(training.share[is_taken].sum())
    some = f"{is_taken.sum():,} of {counted(tree.leaf_count, 'segment')}"
    answer = tree.target.choice_text(tree.target.acting_choice or 0)
    return f"{answer} is the answer in {some}, {share} of the rows."


def payoff_sentence(segments: Segments) -> str:
    tree, training = segments.tree, segments.training
    totals, expected = segments.leading.payoff_by_answer.sum(axis=0), segments.expected.payoff.sum()
    money_text = tree.target.terms.text
    pays = f"On as many new rows that should pay {money_text(expected)}"
    if not tree.answers_by_expectation:
        observed = money_text(training.payoff.sum())
        pays = f"On the training rows that pays {observed} ({money_text(expected)} expected)"
    always = (
        f"{money_text(totals.max())} for always {tree.target.choice_text(int(totals.argmax()))}"
    )
    return f"{taken_sentence(segments)} {pays}, against {always}."


def break_even_sentence(tree: Tree) -> str:
    """Empty unless there are two answers, and the same payoffs for every row."""
    target, policy = tree.target, tree.policy
    if len(policy.payoffs) != 2 or policy.varying or (acting := target.acting_choice) is None:
        return ""
    payoffs, answer = np.array(policy.payoffs), target.choice_text(acting)
    leads = payoffs[:, acting] - payoffs[:, 1 - acting]
    if not tree.classes:
        cost, value = -leads[0], leads[1]
        side, limit = (
            "above" if value > 0 else "below",
            target.level_text(float(ratio(cost, value))),
        )
        return limit and f"Answering {answer} pays where the effect is {side} {limit}."
    gain, loss = leads[acting], -leads[1 - acting]
    if gain * loss <= 0:
        best = target.choice_text(acting if gain - loss > 0 else 1 - acting)
        return f"Answering {best} never pays less, whatever the row, so there is nothing to decide."
    side, name = "more" if gain > 0 else "less", quoted(tree.classes[acting])
    limit = percent(loss / (gain + loss), 1).replace(".0%", "%")
    return f"Answering {answer} pays where {side} than {limit} of the rows are {name}."


def drift_sentences(segments: Segments) -> list[str]:
    tree, then, now, drift = segments.tree, segments.then, segments.later, segments.drift
    if not (now and drift):
        return []
    level = tree.target.level_name
    moved = np.count_nonzero(drift.share_moved | drift.rate_moved)
    some = f"{moved:,} of {counted(tree.leaf_count, 'segment')}" if moved else "No segment"
    sentences = [f"{some} {'have' if moved > 1 else 'has'} moved by more than chance."]
    for noun, is_moved in ((level, drift.rate_moved), ("share of the rows", drift.share_moved)):
        numbers = np.flatnonzero(is_moved) + 1
        if len(numbers) > MOST_NAMED:
            sentences.append(say("segments.moved_in_many", what=noun, count=len(numbers)).text)
        elif len(numbers):
            sentences.append(say("segments.moved_in", what=noun, numbers=numbers).text)
    size = next(words for limit, words in PSI_WORDS if drift.psi < limit)
    sentences.append(f"The segments' sizes have changed {size} (stability index {drift.psi:.3f}).")
    if not now.known.any():
        return [
            *sentences,
            f"The file has no {quoted(tree.target.name)}, so only shares are compared.",
        ]
    old, new = (tree.target.level_text(each.overall) for each in (then, now))
    overall = f"Overall, the {level} of {tree.target.subject} was {old} and is {new}"
    if drift.overall_moved:
        sentences.insert(0, f"{overall}, which is more than chance.")
    else:
        sentences.append(f"{overall}, which chance can explain.")
    if tree.policy.payoffs:
        both = segments.expected, now
        old, new = (
            tree.target.terms.text(float(ratio(f.payoff.sum(), f.known.sum()))) for f in both
        )
        sentences.append(f"The payoff per row was expected to be {old}, and is {new}.")
    return sentences


def what_now_means(segments: Segments) -> str:
    """For a reader who didn't choose the later file."""
    return f"“Now” is {segments.later_name}."
