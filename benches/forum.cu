// The forum's loop nest at its best: a block per target, both boxes in shared memory, sizes fixed when compiling.

constexpr int SEARCHED = SBOX + SPAN - 1;

__device__ float warp_sum(float value) {
    for (int by = 16; by > 0; by /= 2) value += __shfl_xor_sync(~0u, value, by);
    return value;
}

extern "C" __global__ void search(const float* middle, const float* others, float* scores, int* offsets) {
    __shared__ float target[SBOX][SBOX], searched[SEARCHED][SEARCHED];
    __shared__ unsigned long long winner;
    const int top = blockIdx.y * STEP, left = blockIdx.x * STEP;
    for (int n = threadIdx.x; n < SBOX * SBOX; n += blockDim.x)
        target[n / SBOX][n % SBOX] = middle[(top + n / SBOX) * SIDE + left + n % SBOX];
    for (int n = threadIdx.x; n < SEARCHED * SEARCHED; n += blockDim.x)
        searched[n / SEARCHED][n % SEARCHED] = others[(blockIdx.z * PADDED + top + n / SEARCHED) * PADDED + left + n % SEARCHED];
    if (threadIdx.x == 0) winner = 0;
    __syncthreads();

    float sum = 0, squares = 0;
    for (int n = threadIdx.x % 32; n < SBOX * SBOX; n += 32) sum += target[n / SBOX][n % SBOX];
    const float target_mean = warp_sum(sum) / (SBOX * SBOX);
    for (int n = threadIdx.x % 32; n < SBOX * SBOX; n += 32) {
        const float centred = target[n / SBOX][n % SBOX] - target_mean;
        squares += centred * centred;
    }
    const float target_squares = warp_sum(squares);

    // The score, made positive, above the offset: one maximum then finds both.
    unsigned long long best = 0;
    for (int offset = threadIdx.x; offset < SPAN * SPAN; offset += blockDim.x) {
        const int dy = offset / SPAN, dx = offset % SPAN;
        float mean = 0, variance = 0, covariance = 0;
        for (int y = 0; y < SBOX; y++)
            for (int x = 0; x < SBOX; x++) mean += searched[dy + y][dx + x];
        mean /= SBOX * SBOX;
        for (int y = 0; y < SBOX; y++)
            for (int x = 0; x < SBOX; x++) {
                const float centred = searched[dy + y][dx + x] - mean;
                variance += centred * centred;
                covariance += centred * (target[y][x] - target_mean);
            }
        const unsigned long long bits = __float_as_uint(2 + covariance * rsqrtf(variance * target_squares));
        best = max(best, bits << 32 | offset);
    }
    atomicMax(&winner, best);
    __syncthreads();
    if (threadIdx.x == 0) {
        const int number = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        scores[number] = __uint_as_float(winner >> 32) - 2;
        offsets[number] = (int)winner;
    }
}
