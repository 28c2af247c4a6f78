import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from tfsumm.evaluation.rouge import MEASURES, rouge
from tfsumm.evaluation.tokens import characters, english_stems, tokenizer_for, words


@pytest.mark.parametrize(
    ("reference", "prediction", "expected"),
    [
        ("The cats sat down.", "the cat sat", (600 / 7, 80, 600 / 7)),
        ("rain fell\nroads shut", "roads shut\nrain fell", (100, 200 / 3, 100)),
        ("rain fell roads shut", "roads shut rain fell", (100, 200 / 3, 50)),
        ("旧桥关闭", "关闭 旧桥", (100, 200 / 3, 50)),
        ("售价99元！", "售价９９元!", (50, 20, 50)),
        ("Старый мост закрыт", "мост ЗАКРЫТ.", (80, 200 / 3, 80)),
        ("पुराना पुल बंद", "पुल बंद", (80, 200 / 3, 80)),
        ("the bridge shut", "bridge 旧桥今天已经关闭", (50, 0, 50)),
        ("旧桥关闭", "", (0, 0, 0)),
        ("", "anything", (0, 0, 0)),
    ],
)
def test_scores_worked_out_on_paper(reference, prediction, expected):
    assert rouge(reference, prediction) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("reference", "tokenizer"),
    [
        ("Li Wei (李小伟) visits Moscow", english_stems),
        ("The sign on the door read 欢迎光临 all winter.", english_stems),
        ("The “café” costs €5, or α times more", english_stems),
        ("iPhone 15 Pro Max发布", characters),
        ("Google DeepMind 推出 AlphaFold Server", characters),
        ("橋が閉鎖された", characters),
        ("สะพานปิด", characters),
        ("Apple выпустила iPhone", words),
        ("다리가 폐쇄되었다", words),
    ],
)
def test_the_main_script_of_the_reference_decides(reference, tokenizer):
    assert tokenizer_for(reference) is tokenizer


@given(st.text() | st.text("abcdeings'-_ 0İKé\n\ud800"))
def test_english_tokens_are_rouge_scores_own(text):
    assert english_stems(text) == DefaultTokenizer(use_stemmer=True).tokenize(text)


def test_each_measure_takes_its_best_reference():
    references, prediction = ["shut roads fell rain", "rain fell hard"], "rain fell roads shut"
    best = RougeScorer(MEASURES, use_stemmer=True).score_multi(references, prediction)
    scores = rouge(references, prediction)
    assert scores == tuple(100 * best[measure].fmeasure for measure in MEASURES)
    assert scores == pytest.approx((100, 40, 400 / 7))
