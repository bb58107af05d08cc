package pigpipe;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.impl.util.Utils;

/** Casts a bytearray with the LoadCaster of the loader that it came from. The planner puts its calls into a script. */
public final class OwnCast extends EvalFunc<Object> {
    private final FieldSchema field;
    private final ResourceFieldSchema type;
    private final LoadCaster caster;

    /** Takes the declaration of a field that has the wanted type, the loader's class, and its arguments. */
    public OwnCast(String... arguments) throws IOException {
        field = Utils.getSchemaFromString(arguments[0]).getField(0);
        type = new ResourceFieldSchema(field);
        List<String> ofLoader = Arrays.asList(arguments).subList(2, arguments.length);
        caster = ((LoadFunc) Host.instantiate(arguments[1], ofLoader)).getLoadCaster();
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        Object value = input.get(0);
        if (!(value instanceof DataByteArray)) {
            return value;
        }
        return CastUtils.convertToType(caster, ((DataByteArray) value).get(), type, type.getType());
    }

    /** Keeps the argument's name, as a cast does. */
    @Override
    public Schema outputSchema(Schema input) {
        FieldSchema result = new FieldSchema(field);
        result.alias = input.getFields().get(0).alias;
        return new Schema(result);
    }
}
