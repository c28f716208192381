"""The measurements that the docs publish. Run each from the top of a checkout."""
