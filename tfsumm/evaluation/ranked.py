"""What an extractive system hands in when it is scored at a length limit."""

from tfsumm.corpus.records import Record
from tfsumm.evaluation.limits import limit_of
from tfsumm.evaluation.measure import Measure
from tfsumm.evaluation.tokens import tokenizer_for
from tfsumm.explanations.data import Explanation, ExtractiveExplanation
from tfsumm.summarizer import Summary


def ranked_summary(explanation: Explanation, record: Record, measure: Measure) -> Summary:
    """Sentences by falling probability until the limit is reached, as SummaRuNNer's paper takes
    them. They stay in that order: in the document's, the cut could fall before the best one."""
    limit = limit_of(measure, tokenizer_for("\n".join(record.references)))
    if limit is None or not isinstance(explanation, ExtractiveExplanation):
        return Summary(explanation.text, explanation.status)
    ranked = sorted(explanation.sentences, key=lambda sentence: -sentence.score)
    taken = limit.fill(each.text for each in ranked if not each.is_ruled_out)
    return Summary("\n".join(taken), explanation.status)
