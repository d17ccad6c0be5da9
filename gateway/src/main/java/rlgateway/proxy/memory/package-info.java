/**
 * What the proxy holds for its clients. Each head, stream and queue is within its own limit, but a few thousand
 * connections that all go to those limits would end the process, so their sum is counted here.
 */
@NullMarked
package rlgateway.proxy.memory;

import org.jspecify.annotations.NullMarked;
