import os
from pathlib import Path

import invented
import pytest
from hypothesis import settings

import rhetorica
from rhetorica.cli.main import main

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")
os.environ["HF_HUB_OFFLINE"] = "1"
ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    os.environ.update(XDG_CONFIG_HOME=str(home / "config"), XDG_CACHE_HOME=str(home / "cache"))


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the corpora and sample exports are not beside the project")
    return folder


@pytest.fixture(scope="session")
def example():
    return ROOT / "src/rhetorica/example/posts.csv"


@pytest.fixture
def run(capsys):
    """The command line, in this process: returns the status, standard output and standard error."""

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    yield call
    log = rhetorica.progress.log
    log.handlers, log.propagate = [], True
    log.setLevel(0)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for seed, (name, size) in enumerate({"train": 700, "dev": 200, "test": 200}.items()):
        invented.labelled_posts(size, seed).write_csv(folder / f"{name}.csv")
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *invented.VOCABULARY]
    BertTokenizer({token: place for place, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory, corpus, tiny_bert):
    """Gives a real, tiny model of any post recipe, trained once."""
    folder = tmp_path_factory.mktemp("models")
    invented.write_vectors(folder / "vectors.bin")
    invented.write_moral_dic(folder / "moral.dic")
    (folder / "glossary.csv").write_text("title,aliases,abstract\nwindow,table|door,a cruel traitor\n")
    settings = {
        "encoder": {"encoder": str(tiny_bert), "epochs": 14, "learning_rate": 6e-3, "batch_size": 32},
        "fast": {"encoder": str(tiny_bert), "epochs": 12, "learning_rate": 6e-3, "batch_size": 32},
        "lexicon": {"lexicon": folder / "moral.dic"},
        "word2vec-lstm": {"vectors": folder / "vectors.bin", "epochs": 5, "lexicon": folder / "moral.dic"},
        "bert-lstm": {"encoder": str(tiny_bert), "epochs": 12, "knowledge": folder / "glossary.csv"},
    }

    def model(recipe):
        if not (folder / recipe).exists():
            rhetorica.train(
                recipe, corpus / "train.csv", folder / recipe, dev=corpus / "dev.csv", **settings[recipe]
            )
        return folder / recipe

    return model
