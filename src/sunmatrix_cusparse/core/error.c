#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

#include <sundials/priv/sundials_errors_impl.h>
#include <sundials/sundials_logger.h>
#include <sundials/sundials_version.h>

enum { MESSAGE_BYTES = 768, LABEL_BYTES = 64 };

void smc_report(SUNContext sunctx, SUNErrCode code, const char* file, int line,
                const char* function, const char* format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  if (sunctx) {
    SUNHandleErrWithMsg(line, function, file, message, code, sunctx);
  } else {
    fprintf(stderr, "sunmatrix_cusparse: %s\n", message);
  }
}

void smc_warn(SUNContext sunctx, const char* scope, const char* format, ...) {
  SUNLogger logger = NULL;
  if (SUNContext_GetLogger(sunctx, &logger) != SUN_SUCCESS || !logger) return;
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  SUNLogger_QueueMsg(logger, SUN_LOGLEVEL_WARNING, scope, "recoverable", "%s", message);
}

SUNErrCode smc_check_context(SUNContext sunctx) {
  int major = 0;
  int minor = 0;
  int patch = 0;
  char label[LABEL_BYTES];
  SUNDIALSGetVersionNumber(&major, &minor, &patch, label, LABEL_BYTES);
  /* The context's own layout moves between minor releases, so its handlers cannot be reached. */
  if (major != SUNDIALS_VERSION_MAJOR || minor != SUNDIALS_VERSION_MINOR) {
    return SMC_FAIL(NULL, SUN_ERR_ARG_INCOMPATIBLE,
                    "built for SUNDIALS %d.%d but running with %d.%d, whose structs differ; "
                    "rebuild sunmatrix_cusparse against the SUNDIALS that the program uses",
                    SUNDIALS_VERSION_MAJOR, SUNDIALS_VERSION_MINOR, major, minor);
  }
  if (!sunctx) return SMC_FAIL(NULL, SUN_ERR_ARG_CORRUPT, "the SUNContext is NULL");
  return SUN_SUCCESS;
}
