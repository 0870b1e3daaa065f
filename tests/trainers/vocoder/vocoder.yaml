# A small training file in the shape of NeMo's for HiFi-GAN.
defaults:
  - model/generator: hop_256

train_dataset: ???
validation_datasets: ???
rate: 22050
hop: 256
top_hz: 8000
segment: 8192
val_min_duration: 3
mels: false

model:
  preprocessor:
    _target_: nemo.collections.asr.parts.preprocessing.features.FilterbankFeatures
    sample_rate: ${rate}
    n_fft: 1024
    n_window_size: 1024
    n_window_stride: ${hop}
    nfilt: 80
    highfreq: ${top_hz}
    normalize: null
    preemph: null
    mag_power: 1.0
    log_zero_guard_type: clamp
    log_zero_guard_value: 1e-05
    exact_pad: true
    pad_to: 0
  train_ds:
    dataset:
      _target_: nemo.collections.tts.data.dataset.VocoderDataset
      manifest_filepath: ${train_dataset}
      sample_rate: ${rate}
      n_segments: ${segment}
      load_precomputed_mel: ${mels}
      hop_length: ${hop}
    dataloader_params: {batch_size: 2}
  validation_ds:
    dataset:
      _target_: nemo.collections.tts.data.dataset.VocoderDataset
      manifest_filepath: ${validation_datasets}
      sample_rate: ${rate}
      n_segments: 65536
      min_duration: ${val_min_duration}
      load_precomputed_mel: ${mels}
      hop_length: ${hop}
