/* Factor and Solve for one tile of blocks, each block in a lane of a SIMD vector.
 * The includer defines WIDTH, the number of lanes, and TILE(name), which makes names unique. A
 * block that is alone gets plain numbers, which compilers treat better than vectors of one. */

#define LANES TILE(lanes)
#define SINGLES TILE(singles)
#define FLAGS TILE(flags)

#if WIDTH > 1
typedef sunrealtype LANES __attribute__((vector_size(WIDTH * sizeof(sunrealtype))));
typedef float SINGLES __attribute__((vector_size(WIDTH * sizeof(float))));
typedef lane_flag FLAGS __attribute__((vector_size(WIDTH * sizeof(sunrealtype))));
#define LANE(v, lane) (v)[lane]
#define CONVERT(v, type) __builtin_convertvector(v, type)
#define LANES_ABS(v) ((LANES)((FLAGS)(v) & ~(FLAGS)(-(LANES){0})))
#define LANES_MAX(a, b) ((LANES)((((a) > (b)) & (FLAGS)(a)) | (~((a) > (b)) & (FLAGS)(b))))
#else
typedef sunrealtype LANES;
typedef float SINGLES;
typedef lane_flag FLAGS;
#define LANE(v, lane) (v)
#define CONVERT(v, type) (type)(v)
#define LANES_ABS(v) smc_abs(v)
#define LANES_MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

#include "host/lu_factor.h"
#include "host/lu_solve.h"

#undef LANE
#undef CONVERT
#undef LANES
#undef SINGLES
#undef FLAGS
#undef LANES_ABS
#undef LANES_MAX
