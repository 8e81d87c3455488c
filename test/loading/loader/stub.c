/* A stand-in for cuSPARSE with three routines. Its error string tells which copy it is. */
#include <cusparse.h>

cusparseStatus_t cusparseGetProperty(libraryPropertyType type, int* value) {
  (void)type;
  *value = 0;
  return CUSPARSE_STATUS_SUCCESS;
}

const char* cusparseGetErrorString(cusparseStatus_t status) {
  (void)status;
  return STUB_NAME;
}

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  if (!handle) return CUSPARSE_STATUS_INVALID_VALUE;
  *handle = 0;
  return CUSPARSE_STATUS_SUCCESS;
}
