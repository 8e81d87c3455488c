/* The work goes in the caller's stream. */
#include <cuda_runtime_api.h>
#include <unistd.h>

#include "fixture.h"
#include "support/test.h"

static void linger(void* unused) {
  (void)unused;
  usleep(100000);
}

/* The states arrive late, in a stream that the default one does not wait for. */
TEST_GPU(states_that_are_still_on_their_way) {
  FOR_EACH_INTEGRATOR {
    fixture f;
    fixture_open(&f, GENERATED, "own_steps", integrator);
    kin_cells expected = fixture_cells(&f);
    kin_cells cells = fixture_cells(&f);
    CHECK_OK(fixture_advance(&f, &expected));

    const size_t bytes = (size_t)cells.count * cells.unknowns * sizeof(double);
    double* source = uploaded(cells.states, bytes);
    double* states = test_alloc(bytes);
    cudaStream_t stream = NULL;
    CHECK_OK(cudaMemset(states, 0xff, bytes));
    test_synchronize();
    CHECK_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK_OK(SUNKinetics_SetStream(f.reactors, stream));
    CHECK_OK(cudaLaunchHostFunc(stream, linger, NULL));
    CHECK_OK(cudaMemcpyAsync(states, source, bytes, cudaMemcpyDeviceToDevice, stream));
    CHECK_OK(SUNKinetics_Advance(f.reactors, cells.count, f.loaded.time_step,
                                 states + cells.unknowns - 1, cells.densities, states));
    CHECK_OK(cudaStreamQuery(stream));
    test_download(cells.states, states, bytes);
    for (int cell = 0; cell < cells.count; cell++) CHECK(same_cell(&cells, &expected, cell));

    /* The stream may go before the reactors are used again. */
    CHECK_OK(SUNKinetics_SetStream(f.reactors, NULL));
    CHECK_OK(cudaStreamDestroy(stream));
    fixture_check_step(&f, 1);
    test_free(states);
    test_free(source);
    kin_cells_free(&cells);
    kin_cells_free(&expected);
    fixture_close(&f);
  }
}
