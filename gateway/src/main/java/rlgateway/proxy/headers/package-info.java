/** The header fields that the gateway removes, adds and rewrites, in each direction. */
@NullMarked
package rlgateway.proxy.headers;

import org.jspecify.annotations.NullMarked;
