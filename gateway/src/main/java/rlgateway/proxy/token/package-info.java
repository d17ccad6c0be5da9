/** Verifies bearer tokens for live requests: a cache, threads for signatures, and fetched keys. */
@NullMarked
package rlgateway.proxy.token;

import org.jspecify.annotations.NullMarked;
