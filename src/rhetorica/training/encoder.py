"""The `encoder` recipe: one transformer, fine-tuned on every label at once."""

import json
from collections.abc import Sequence
from pathlib import Path

import msgspec
import torch
import transformers
from tokenizers import Tokenizer

from rhetorica.bundle.manifest import MANIFEST, Manifest, find_model, is_built_in, read_manifest
from rhetorica.bundle.seen import add_seen_texts, seen_texts
from rhetorica.errors import InputError
from rhetorica.models.encoder import NETWORK, TOKENIZER
from rhetorica.text.subwords import SubwordReader
from rhetorica.training import export
from rhetorica.training.examples import gather
from rhetorica.training.finishing import finish
from rhetorica.training.fitting import Schedule, fit
from rhetorica.training.job import Job, learnable_labels
from rhetorica.training.network import EncoderNetwork, reference_logits
from rhetorica.training.pretrained import build_options, cut_vocabulary, keep_layers, load_pretrained
from rhetorica.training.teaching import Teacher

_ARCHITECTURE = "architecture.json"


def train_encoder(
    job: Job,
    folder: Path,
    *,
    seed: int,
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: int = 3,
    learning_rate: float | None = None,
    batch_size: int = 48,
    teacher: Sequence[str] = (),
    layers: int | None = None,
    vocabulary: int | None = None,
    freeze_embeddings: bool = False,
) -> None:
    torch.manual_seed(seed)
    languages = job.languages
    parent = _parent_folder(encoder, languages)
    manifest = Manifest(recipe="encoder", languages=languages, labels=[], cleaning="words")
    if parent:
        manifest = msgspec.structs.replace(
            read_manifest(parent), languages=languages, metrics={}, baselines=msgspec.UNSET
        )
        add_seen_texts(folder, seen_texts([parent]))
    teachers = Teacher(teacher) if teacher else None
    if teachers:
        manifest = teachers.passed_on(manifest)
    labels = learnable_labels(job.train, manifest.labels)

    if parent:
        network, tokenizer = _restore(parent)
    else:
        body, tokenizer = load_pretrained(encoder)
        network = EncoderNetwork(body)
    if vocabulary:
        tokenizer = cut_vocabulary(network.encoder, tokenizer, job.texts, vocabulary)
    if layers:
        keep_layers(network.encoder, layers)
    network.encoder.get_input_embeddings().requires_grad_(not freeze_embeddings)

    reader = SubwordReader(tokenizer)
    # Adapting takes smaller steps, or the labels that the new rows lack would drift.
    rate = learning_rate or (3e-5 if parent else 1.5e-4)
    schedule = Schedule(epochs, rate, batch_size, seed)
    fit(network, reader, gather(job.train, reader, teachers), schedule, job.checkpoint)

    save_encoder(network, tokenizer, folder)
    options = {"encoder": Path(encoder).name if Path(encoder).exists() else encoder, **vars(schedule)}
    manifest = msgspec.structs.replace(manifest, labels=labels, options=options)
    finish(folder, manifest, job, reference_logits(network, reader))


def _parent_folder(encoder: str, languages: list[str]) -> Path | None:
    """The Rhetorica model that `encoder` names, if it names one."""
    root = Path(encoder)
    ours = (root / MANIFEST).exists() or any(root.glob(f"[a-z][a-z]/{MANIFEST}"))
    if not ours and not is_built_in(encoder):
        return None
    for folder in find_model(encoder):
        manifest = read_manifest(folder)
        if manifest.recipe == "encoder" and languages[0] in manifest.languages:
            return folder
    raise InputError(f"{encoder} holds no encoder for {languages[0]!r}", "Start from `default`.")


def _restore(folder: Path) -> tuple[EncoderNetwork, Tokenizer]:
    config = transformers.AutoConfig.for_model(**json.loads((folder / _ARCHITECTURE).read_text()))
    network = EncoderNetwork(transformers.AutoModel.from_config(config, **build_options()))
    stored = export.read_weights(folder / NETWORK)
    network.load_state_dict({name: stored[name] for name in network.state_dict()})
    return network, Tokenizer.from_file(str(folder / TOKENIZER))


def save_encoder(network: EncoderNetwork, tokenizer: Tokenizer, folder: Path) -> None:
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    (folder / _ARCHITECTURE).write_text(network.encoder.config.to_json_string())
    compact = EncoderNetwork(export.quantised(network.encoder))
    compact.head = network.head
    export.write_token_network(compact, folder / NETWORK)
