/** The Ratelimitly client. Start at {@link rlgateway.client.RatelimitlyClient}. */
@NullMarked
package rlgateway.client;

import org.jspecify.annotations.NullMarked;
