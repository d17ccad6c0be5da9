/** Upstream servers: their addresses and health, shared by all workers, and each worker's connections to them. */
@NullMarked
package rlgateway.proxy.upstream;

import org.jspecify.annotations.NullMarked;
