"""Small files that several tests read."""

import io

import numpy as np

EDGES = "1,2,1.5\n2,3,2.25\n3,10,4\n"
POINTS = "0.5,0\n3.5,4\n0.5,12\n"
MATRIX = "0,1.5,2\n1.5,0,3\n2,3,0\n"
DIMACS = "c roads\np sp 4 4\na 1 2 5\na 2 1 5\na 2 3 7\na 3 4 1\n"
MTX = "%%MatrixMarket matrix coordinate real general\n% note\n4 4 2\n1 2 0.5\n2 3 0.25\n"
METIS = "% note\n4 2\n2\n1 3\n2\n\n"
PAJEK = '*Vertices 3\n1 "a b" 0.5 0.5\n*Arcs\n1 2 4 c Red\n*Edgeslist\n2 3\n'
GML = 'graph [\n node [ id 0 atom "C" ]\n node [ id 1 atom "Ö" ]\n edge [ source 0 target 1 ]\n]\n'
SWC = "# id type x y z r parent\n1 1 0 0 0 1 -1\n2 3 3 0 0 1 1\n7 4 3 4 0 1 2\n"
XYZ = "3\nwater\nO 0 0 0\nH 3 0 0\nH 3 4 0\n"

# A rectangle of 3 by 4, with a triangle on one side.
CORNERS = "0 0 0\n3 0 0\n3 4 0\n0 4 0\n6 0 0\n"
OFF = f"OFF\n5 2 0\n{CORNERS}4 0 1 2 3\n3 1 4 2\n"
OBJ = "# note\nv 0 0 0\nv 3 0 0\nv 3 4 0\nv 0 4 0\nv 6 0 0\nf 1 2 3 4\nf 2 5 3\n"
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
    "property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
    f"{CORNERS}4 0 1 2 3\n3 1 4 2\n"
)


def saved(save, *arguments, **options):
    """The bytes that a function writes to the file that is its first argument."""
    save(buffer := io.BytesIO(), *arguments, **options)
    return buffer.getvalue()


def npy(array):
    return saved(np.save, array)


def graphml(body, keys=""):
    return (
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}'
        f'<graph edgedefault="undirected">{body}</graph></graphml>'
    )
