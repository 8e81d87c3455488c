/* The table as SUNMATRIX_CUSPARSE_LINK_VENDOR builds it. That this program links also shows that
 * the toolkit has every routine in the table. */
#include "cuda/vendor.h"
#include "support/test.h"

TEST(each_symbol_is_the_linked_routine) {
#define SMC_SYMBOL(library, name) CHECK(SMC_VENDOR_FUNCTION(test_context(), name) == (name));
#include "cuda/vendor_symbols.h"
#undef SMC_SYMBOL
}
