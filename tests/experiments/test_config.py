import shutil

import pytest

from planloop.errors import InputError
from planloop.experiments import forecast, load_experiment, parse_experiment
from planloop.experiments.jobs import jobs_of
from planloop.paths import app_folder
from tests.support.batches import config

URL = "http://127.0.0.1:9/v1"
GOOD = config(URL)
GENERATOR = 'generator = "blocksworld"\nsize = 2\ncount = 4'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "version is missing"),
        ("version = ", "not valid TOML"),
        (config(URL, version=2, novelty=1), "newer PlanLoop"),
        (config(URL, round=3), "no key 'round'. Did you mean 'rounds'"),
        (config(URL, model="temprature = 1"), r"\[\[models\]\] number 1: there is no key 'temprature'"),
        (config(URL, rounds=0), "rounds must be at least 1"),
        (config(URL, rounds=True), "rounds must be a whole number"),
        (config(URL, name=" "), "name must be some text"),
        (config(URL, seeds=[1, 1]), "twice"),
        (config(URL, seeds=[1, 2**31 + 1]), "seeds must be at most 2,147,483,647"),
        (config(URL, model='constrain = "yes"'), "constrain must be true or false"),
        (config(URL, model="max_tokens = 0"), "max_tokens must be greater than 0"),
        (config(URL, seeds=3), "must be a list"),
        (config(URL, strategies=[]), "at least one"),
        (config(URL, strategies=["none", "magic"]), "'magic' is not"),
        (config(URL, strategies=["cause", "binary"]), "the control"),
        (config(URL, model="temperature = 0"), "temperature above zero"),
        (config(URL, model="temperature = nan"), "number 1: temperature must be a number"),
        (config(URL, size=99), "size must be"),
        (config(URL, count=50), "only 4 distinct problems"),
        (GOOD.replace("openai:mock", "manual"), "model must be"),
        (GOOD.replace("openai:mock", "random"), "needs no entry"),
        (GOOD.replace("openai:mock", "local"), "takes no base_url"),
        (GOOD.replace("[[models]]", "[models]"), r"headed \[\[models\]\]"),
        (GOOD + GOOD[GOOD.index("[[models]]") :], "are the same"),
        (GOOD.replace(GENERATOR, 'folder = "nowhere"'), "is not a folder"),
        (GOOD.replace(GENERATOR, 'folder = "a\\u0000"'), "not a path"),
        (GOOD.replace(GENERATOR, ""), "either a generator or a folder"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_experiment(text)


@pytest.mark.parametrize(
    "text",
    [
        config(URL, model='api_key = "sk-secret"'),
        config(URL, model='api_key_env = "sk-secret"'),
        config("http://me:sk-secret@127.0.0.1/v1"),
        config("http://127.0.0.1/v1?key=sk-secret"),
        config("sk-secret"),
    ],
)
def test_a_key_is_refused_and_not_repeated(text):
    with pytest.raises(InputError) as caught:
        parse_experiment(text)
    assert "secret" not in str(caught.value)


def test_a_folder_is_found_beside_the_config_in_either_layout(tmp_path):
    bundled = app_folder() / "domains" / "hanoi"
    shutil.copytree(bundled, tmp_path / "nested")
    shutil.copytree(bundled / "problems", tmp_path / "flat")
    found = []
    for keys in ('folder = "nested"', 'folder = "flat"\ndomain = "nested/domain.pddl"'):
        (tmp_path / "config.toml").write_text(GOOD.replace(GENERATOR, keys), encoding="utf-8-sig")
        found.append(load_experiment(tmp_path / "config.toml").problems)
    nested, flat = found
    assert len(nested) == len(list((bundled / "problems").glob("*.pddl")))
    assert [each.source.problem for each in nested] == [each.source.problem for each in flat]
    assert [each.title for each in flat] == sorted(file.stem for file in (bundled / "problems").iterdir())
    assert nested[0].source.phrases and not flat[0].source.phrases


def test_the_most_calls_count_the_first_answer_once_and_random_not_at_all():
    experiment = parse_experiment(config(URL, seeds=[1, 2], styles=["words", "pddl"], rounds=5))
    assert [arm.label for arm in experiment.arms] == ["none", "first-error", "guided", "random", "follower, guided"]
    assert forecast(experiment).calls == 4 * 2 * 2 * (1 + 3 * 4)


def test_only_what_shapes_an_answer_changes_a_job():
    def first(**keys):
        return jobs_of(parse_experiment(config(URL, **keys)))[0].id

    assert first() == first(rounds=9, count=2, concurrency=1, strategies=["none"], model='label = "x"')
    changed = [first(name="other"), first(seeds=[2]), first(history="last"), first(model="temperature = 1")]
    assert len({first(), *changed}) == 5


def test_stored_experiments_keep_their_ids():
    text = config(URL, name="small-model", size=3, model="temperature = 0.7")
    first_release = text.replace(f'"openai:mock"\nbase_url = "{URL}"', '"local"')
    assert jobs_of(parse_experiment(first_release))[0].id == "4728b4cbf0a6d13d"


@pytest.mark.parametrize("path", sorted((app_folder() / "experiments").glob("*.toml")), ids=lambda path: path.stem)
def test_a_bundled_config_loads(path):
    assert load_experiment(path).name == path.stem


@pytest.mark.parametrize("pasted", [f"Here it is:\n```toml\n{GOOD}\n```\n", GOOD.replace(" = ", "\u00a0=\u00a0")])
def test_a_pasted_config_is_the_same_experiment(pasted):
    assert parse_experiment(pasted) == parse_experiment(GOOD)
