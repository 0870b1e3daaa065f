upsample_rates: [16, 16]
upsample_kernel_sizes: [32, 16]
