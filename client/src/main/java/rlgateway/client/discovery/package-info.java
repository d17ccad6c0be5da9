/** Finds a tenant's servers in DNS. */
@NullMarked
package rlgateway.client.discovery;

import org.jspecify.annotations.NullMarked;
