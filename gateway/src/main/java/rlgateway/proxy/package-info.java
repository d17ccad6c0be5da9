/** The listeners and the life of a request. Start reading at {@link rlgateway.proxy.Lifecycle}. */
@NullMarked
package rlgateway.proxy;

import org.jspecify.annotations.NullMarked;
