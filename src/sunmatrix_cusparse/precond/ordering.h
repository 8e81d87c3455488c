/* Orders in which a preconditioner may take a block's rows: order[k] is the row that comes k-th. */
#ifndef SMC_PRECOND_ORDERING_H
#define SMC_PRECOND_ORDERING_H

#include "matrix/pattern.h"

/* By the colours of a greedy colouring. Rows of one colour do not touch each other, so a triangular
 * solve has as many dependent steps as there are colours. */
SUNErrCode smc_order_by_color(const smc_pattern* pattern, int* order, SUNContext sunctx);

/* Brings together the rows of each cell of a species-major numbering. */
void smc_order_by_cell(int cells, int species, int* order);

#endif
