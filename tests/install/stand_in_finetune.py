"""Takes the place of NeMo's examples/tts/fastpitch_finetune.py, which its wheel lacks, where there is no checkout."""

import lightning.pytorch as lightning
from nemo.collections.tts.models import FastPitchModel
from nemo.core.config import hydra_runner
from nemo.utils.exp_manager import exp_manager


@hydra_runner(config_path="conf", config_name="none")
def finetune(config):
    trainer = lightning.Trainer(**config.trainer)
    exp_manager(trainer, config.exp_manager)
    model = FastPitchModel(config.model, trainer)
    model.maybe_init_from_pretrained_checkpoint(config)
    trainer.fit(model)


finetune()
