package rlgateway.rules;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The cases of a {@link Table}. */
public interface Lookup<T> {
    @Nullable
    T find(String text);

    /** Every value that {@link #find} can give. */
    Collection<T> values();
}
