upsample_rates: [16, 8]
upsample_kernel_sizes: [32, 16]
