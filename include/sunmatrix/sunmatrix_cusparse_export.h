/* The mark on every function that the library exports. Everything else is hidden. */
#ifndef SUNMATRIX_CUSPARSE_EXPORT_H
#define SUNMATRIX_CUSPARSE_EXPORT_H

#include <sunmatrix/sunmatrix_cusparse_config.h>

#define SUNMATRIX_CUSPARSE_EXPORT __attribute__((visibility("default")))

#endif
