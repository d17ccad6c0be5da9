package rlgateway.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Lookup;

/** The CSV files of one load, each read once however many variables use it. */
final class CsvTables {
    private final Map<Path, Optional<CsvFile>> files = new HashMap<>();

    /** The {@code column} of a variable's {@code file}; null after an error. */
    @Nullable
    Lookup<String> column(Section variable) {
        Path path = variable.optional("file", Setting::path);
        String column = variable.required("column", Values::text, "plan");
        if (path == null || column == null) {
            return null;
        }
        Reading reading = variable.reading();
        reading.dependsOn(path);
        return variable.at("file").read(setting -> {
            try {
                Path same = path.toRealPath();
                if (!files.containsKey(same)) {
                    files.put(same, CsvFile.read(path, column, setting));
                }
                return requireNonNull(files.get(same))
                        .orElseThrow(Mistake::alreadyTold)
                        .column(column);
            } catch (IOException e) {
                throw new Mistake(path + " " + TextFiles.whyUnreadable(e));
            }
        });
    }
}
