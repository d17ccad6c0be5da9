/** Reads usage figures from a response body while it streams past. */
@NullMarked
package rlgateway.proxy.usage;

import org.jspecify.annotations.NullMarked;
