// cuRAND and hipRAND on the device.

// A generator's state has its real size. A draw reads and writes the words at its start that change.
#define STATE(name, words, changing, Word) \
    struct name { \
        struct __changing { Word __words[changing]; } __head; \
        Word __words[words - changing]; \
        void __advance() { __head = __exchanged(__head); } \
    }; \
    typedef name name##_t;
#define DRAW(T, name) template <class State, class... A> T name(State* state, A...) { state->__advance(); return __fetch<T>(); }
#define RESET(name) template <class... A> void name(const A&... all) { (__reset(all), ...); }
template <class T> void __reset(const T&) {}
template <class State, class = typename State::__changing> void __reset(State* const& state) { *state = __fetch<State>(); }
STATE(curandStateXORWOW, 6, 3, size_t)
STATE(curandStatePhilox4_32_10, 4, 3, uint4)
STATE(curandStateMRG32k3a, 6, 3, size_t)
STATE(curandStateSobol32, 35, 2, unsigned)
STATE(curandStateSobol64, 67, 2, size_t)
typedef curandStateXORWOW curandState;
typedef curandStateXORWOW curandState_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];
DRAW(unsigned, curand) DRAW(uint4, curand4) DRAW(unsigned, curand_poisson)
DRAW(float, curand_uniform) DRAW(float4, curand_uniform4) DRAW(double, curand_uniform_double)
DRAW(float, curand_normal) DRAW(float2, curand_normal2) DRAW(float4, curand_normal4)
DRAW(double, curand_normal_double) DRAW(double2, curand_normal2_double) DRAW(float, curand_log_normal)
RESET(curand_init) RESET(skipahead) RESET(skipahead_sequence)

DRAW(float2, curand_log_normal2) DRAW(double, curand_log_normal_double) DRAW(double2, curand_uniform2_double)
STATE(curandStateScrambledSobol32, 35, 2, unsigned)
STATE(curandStateScrambledSobol64, 67, 2, size_t)

typedef curandState hiprandState;
typedef curandState hiprandState_t;
typedef curandStatePhilox4_32_10 hiprandStatePhilox4_32_10_t;
DRAW(unsigned, hiprand) DRAW(float, hiprand_uniform) DRAW(float4, hiprand_uniform4) DRAW(float, hiprand_normal)
RESET(hiprand_init)
